//! Samplers (section 5.7).

use std::sync::Arc;

use opencl_sys::*;
use xebec_sim::{SamplerAddressing, SamplerFilter};

use crate::boundary::Properties;
use crate::context::Context;
use crate::info::Info;
use crate::object::{Identity, object};
use crate::{Result, ensure};

pub struct Sampler {
    pub context: Arc<Context>,
    pub state: xebec_sim::Sampler,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties: Properties,
    identity: Identity,
}
object!(Sampler, CL_INVALID_SAMPLER);

pub fn create(
    context: Arc<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<Sampler>> {
    make(context, [normalized, addressing, filter], Properties::default())
}

pub fn create_with_properties(context: Arc<Context>, properties: Properties) -> Result<Arc<Sampler>> {
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let mut values = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        let index = names.iter().position(|&known| u64::from(known) == name).ok_or(CL_INVALID_VALUE)?;
        values[index] = value.try_into().or(Err(CL_INVALID_VALUE))?;
    }
    make(context, values, properties)
}

fn make(
    context: Arc<Context>,
    [normalized, addressing, filter]: [cl_uint; 3],
    properties: Properties,
) -> Result<Arc<Sampler>> {
    ensure(context.device.has_images(), CL_INVALID_OPERATION)?;
    ensure(normalized <= CL_TRUE, CL_INVALID_VALUE)?;
    let state = xebec_sim::Sampler {
        normalized: normalized == CL_TRUE,
        addressing: match addressing {
            CL_ADDRESS_NONE => SamplerAddressing::None,
            CL_ADDRESS_CLAMP_TO_EDGE => SamplerAddressing::ClampEdge,
            CL_ADDRESS_CLAMP => SamplerAddressing::ClampBorder,
            CL_ADDRESS_REPEAT => SamplerAddressing::Repeat,
            CL_ADDRESS_MIRRORED_REPEAT => SamplerAddressing::Mirror,
            _ => return Err(CL_INVALID_VALUE),
        },
        filter: match filter {
            CL_FILTER_NEAREST => SamplerFilter::Nearest,
            CL_FILTER_LINEAR => SamplerFilter::Linear,
            _ => return Err(CL_INVALID_VALUE),
        },
    };
    Ok(Arc::new(Sampler { context, state, addressing, filter, properties, identity: Identity::new() }))
}

pub fn info(sampler: Arc<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => Info::references(&*sampler),
        CL_SAMPLER_CONTEXT => Info::object(&*sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS => Info::flag(sampler.state.normalized),
        CL_SAMPLER_ADDRESSING_MODE => Info::of(sampler.addressing),
        CL_SAMPLER_FILTER_MODE => Info::of(sampler.filter),
        CL_SAMPLER_PROPERTIES => Info::list(&sampler.properties.0),
        _ => return Err(CL_INVALID_VALUE),
    })
}
