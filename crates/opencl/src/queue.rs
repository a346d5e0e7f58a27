//! Command queues (section 5.1). Each has a thread, which runs its commands in order as soon as they come.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

use opencl_sys::*;

use crate::boundary::{Out, Properties};
use crate::context::Context;
use crate::device::Device;
use crate::event::Event;
use crate::info::Info;
use crate::object::{Identity, hand_out, object};
use crate::{Result, ensure, guard};

type Job = Box<dyn FnOnce() + Send>;

pub struct Queue {
    pub context: Arc<Context>,
    pub is_profiled: bool,
    /// A command has failed, and the application has not been told. Many never look at a kernel's event.
    untold_failure: AtomicBool,
    /// The thread ends when this is dropped. A command's event keeps the queue until then.
    jobs: mpsc::Sender<Job>,
    properties: Properties,
    identity: Identity,
}
object!(Queue, CL_INVALID_COMMAND_QUEUE);

/// The last three arguments of every command.
pub struct Order {
    pub waits: Vec<Arc<Event>>,
    pub event: Out<cl_event>,
}

/// A command that has all but its work.
pub struct Command {
    pub queue: Arc<Queue>,
    kind: cl_command_type,
    is_blocking: bool,
    order: Order,
}

impl Command {
    pub fn new(queue: Arc<Queue>, kind: cl_command_type, order: Order) -> Result<Command> {
        order.waits.iter().try_for_each(|event| queue.context.check_same(&event.context))?;
        Ok(Command { queue, kind, is_blocking: false, order })
    }

    pub fn blocking(self, is_blocking: bool) -> Command {
        Command { is_blocking, ..self }
    }

    pub fn submit(self, work: impl FnOnce() -> Result + Send + 'static) -> Result {
        let Command { queue, kind, is_blocking, order } = self;
        let event = queue.enqueue(kind, order.waits, work)?;
        if is_blocking {
            let status = event.wait();
            // Some applications, PyOpenCL among them, silently try again after `CL_OUT_OF_RESOURCES`.
            queue.tell_failure().or(Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)).and(status)?;
        }
        if order.event.is_wanted() {
            order.event.write(hand_out(&event).into());
        }
        Ok(())
    }
}

impl Queue {
    fn enqueue(
        self: &Arc<Self>,
        kind: cl_command_type,
        waits: Vec<Arc<Event>>,
        work: impl FnOnce() -> Result + Send + 'static,
    ) -> Result<Arc<Event>> {
        let event = Arc::new(Event::new(self.context.clone(), Some(self.clone()), kind));
        let (queue, own) = (self.clone(), event.clone());
        self.send(Box::new(move || {
            own.advance(CL_SUBMITTED);
            // The work is dropped before the event ends, so that it then holds no memory object.
            let result = guard(|| {
                waits
                    .iter()
                    .try_for_each(|event| event.wait())
                    .or(Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))?;
                own.advance(CL_RUNNING);
                guard(work).inspect_err(|_| queue.untold_failure.store(true, SeqCst))
            });
            own.advance(result.err().unwrap_or(CL_COMPLETE));
        }))?;
        Ok(event)
    }

    fn send(&self, job: Job) -> Result {
        self.jobs.send(job).or(Err(CL_OUT_OF_HOST_MEMORY))
    }

    /// Fails once after a command has failed.
    pub fn tell_failure(&self) -> Result {
        ensure(!self.untold_failure.swap(false, SeqCst), CL_OUT_OF_RESOURCES)
    }
}

pub fn create(context: Arc<Context>, _: Arc<Device>, flags: cl_command_queue_properties) -> Result<Arc<Queue>> {
    ensure(flags & (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0, CL_INVALID_VALUE)?;
    start(context, flags, Properties::default())
}

pub fn create_with_properties(context: Arc<Context>, _: Arc<Device>, properties: Properties) -> Result<Arc<Queue>> {
    let mut flags = 0;
    for &[name, value] in properties.pairs(CL_INVALID_VALUE)? {
        match cl_uint::try_from(name) {
            Ok(CL_QUEUE_PROPERTIES) => flags = value,
            Ok(CL_QUEUE_SIZE) => return Err(CL_INVALID_QUEUE_PROPERTIES),
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    start(context, flags, properties)
}

fn start(context: Arc<Context>, flags: cl_command_queue_properties, properties: Properties) -> Result<Arc<Queue>> {
    let absent = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    ensure(flags & !(absent | CL_QUEUE_PROFILING_ENABLE) == 0, CL_INVALID_VALUE)?;
    ensure(flags & absent == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    let (jobs, pending) = mpsc::channel::<Job>();
    // The simulator computes with the host's floats, and its own threads inherit this one's environment.
    xebec_pipeline::start_thread("xebec queue", || pending.into_iter().for_each(|job| job()))
        .or(Err(CL_OUT_OF_HOST_MEMORY))?;
    let (untold_failure, identity) = (AtomicBool::new(false), Identity::new());
    Ok(Arc::new(Queue { context, is_profiled: flags != 0, untold_failure, jobs, properties, identity }))
}

pub fn info(queue: Arc<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => Info::object(&*queue.context),
        CL_QUEUE_DEVICE => Info::object(&*queue.context.device),
        CL_QUEUE_REFERENCE_COUNT => Info::references(&*queue),
        CL_QUEUE_PROPERTIES => Info::of(if queue.is_profiled { CL_QUEUE_PROFILING_ENABLE } else { 0 }),
        CL_QUEUE_PROPERTIES_ARRAY => Info::list(&queue.properties.0),
        CL_QUEUE_DEVICE_DEFAULT => Info::null(),
        CL_QUEUE_SIZE => return Err(CL_INVALID_COMMAND_QUEUE),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn finish(queue: Arc<Queue>) -> Result {
    let (reached, wait) = mpsc::channel::<()>();
    queue.send(Box::new(move || drop(reached)))?;
    _ = wait.recv();
    queue.tell_failure()
}

pub fn marker(queue: Arc<Queue>, order: Order) -> Result {
    Command::new(queue, CL_COMMAND_MARKER, order)?.submit(|| Ok(()))
}

pub fn barrier(queue: Arc<Queue>, order: Order) -> Result {
    Command::new(queue, CL_COMMAND_BARRIER, order)?.submit(|| Ok(()))
}

pub fn plain_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result {
    ensure(event.is_wanted(), CL_INVALID_VALUE)?;
    marker(queue, Order { waits: Vec::new(), event })
}

/// Commands run in order anyway.
pub fn plain_barrier(_: Arc<Queue>) -> Result {
    Ok(())
}

pub fn wait_for_events(queue: Arc<Queue>, waits: Vec<Arc<Event>>) -> Result {
    ensure(!waits.is_empty(), CL_INVALID_VALUE)?;
    waits.iter().try_for_each(|event| queue.context.check_same(&event.context))?;
    queue.enqueue(CL_COMMAND_BARRIER, waits, || Ok(())).map(drop)
}
