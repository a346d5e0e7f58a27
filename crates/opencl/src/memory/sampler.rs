//! Samplers (section 5.7).

use std::sync::Arc;

use opencl_sys::*;
use xebec_runtime::{addressing_code, filter_code};
use xebec_sim::{SamplerAddressing, SamplerFilter};

use crate::boundary::Properties;
use crate::context::Context;
use crate::info::Info;
use crate::object::{Identity, object};
use crate::{Result, ensure};

pub struct Sampler {
    pub context: Arc<Context>,
    pub state: xebec_sim::Sampler,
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
    use SamplerAddressing::*;
    use SamplerFilter::*;
    ensure(context.device.has_images(), CL_INVALID_OPERATION)?;
    ensure(normalized <= CL_TRUE, CL_INVALID_VALUE)?;
    let addressings = [None, ClampEdge, ClampBorder, Repeat, Mirror];
    let state = xebec_sim::Sampler {
        normalized: normalized == CL_TRUE,
        addressing: addressings
            .into_iter()
            .find(|&each| addressing_code(each) == addressing)
            .ok_or(CL_INVALID_VALUE)?,
        filter: [Nearest, Linear].into_iter().find(|&each| filter_code(each) == filter).ok_or(CL_INVALID_VALUE)?,
    };
    Ok(Arc::new(Sampler { context, state, properties, identity: Identity::new() }))
}

pub fn info(sampler: Arc<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => Info::references(&*sampler),
        CL_SAMPLER_CONTEXT => Info::object(&*sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS => Info::flag(sampler.state.normalized),
        CL_SAMPLER_ADDRESSING_MODE => Info::of(addressing_code(sampler.state.addressing)),
        CL_SAMPLER_FILTER_MODE => Info::of(filter_code(sampler.state.filter)),
        CL_SAMPLER_PROPERTIES => Info::list(&sampler.properties.0),
        _ => return Err(CL_INVALID_VALUE),
    })
}
