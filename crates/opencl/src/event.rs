//! Events, their callbacks and their times (sections 5.11 and 5.14).

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use opencl_sys::*;

use crate::boundary::StatusCallback;
use crate::context::Context;
use crate::info::Info;
use crate::object::{Identity, Object, object};
use crate::queue::Queue;
use crate::{Result, ensure, lock};

pub struct Event {
    pub context: Arc<Context>,
    /// A user event has none.
    queue: Option<Arc<Queue>>,
    kind: cl_command_type,
    state: Mutex<State>,
    changed: Condvar,
    identity: Identity,
}
object!(Event, CL_INVALID_EVENT);

struct State {
    /// Counts down from `CL_QUEUED` to `CL_COMPLETE`, or to an error code.
    status: cl_int,
    /// When each status was reached.
    times: [u64; 4],
    /// Each with the status that it waits for.
    callbacks: Vec<(cl_int, StatusCallback)>,
}

impl Event {
    pub fn new(context: Arc<Context>, queue: Option<Arc<Queue>>, kind: cl_command_type) -> Event {
        let status = if queue.is_some() { CL_QUEUED } else { CL_SUBMITTED };
        let state = Mutex::new(State { status, times: [context.device.now(); 4], callbacks: Vec::new() });
        Event { context, queue, kind, state, changed: Condvar::new(), identity: Identity::new() }
    }

    /// Whether the event was still to end.
    pub fn advance(&self, status: cl_int) -> bool {
        {
            let mut state = lock(&self.state);
            if state.status <= CL_COMPLETE {
                return false;
            }
            state.status = status;
            state.times[status.max(CL_COMPLETE) as usize] = self.context.device.now();
        }
        self.changed.notify_all();
        self.call_back();
        true
    }

    /// Calls the callbacks that are due, without the lock, since they may use the event.
    fn call_back(&self) {
        let mut state = lock(&self.state);
        let status = state.status;
        let due: Vec<_> = state.callbacks.extract_if(.., |(awaited, _)| status <= *awaited).collect();
        drop(state);
        for (awaited, callback) in due {
            callback(self.handle(), if status < CL_COMPLETE { status } else { awaited });
        }
    }

    pub fn wait(&self) -> Result {
        let ended = self.changed.wait_while(lock(&self.state), |state| state.status > CL_COMPLETE);
        let status = ended.unwrap_or_else(PoisonError::into_inner).status;
        ensure(status == CL_COMPLETE, status)
    }
}

pub fn create_user(context: Arc<Context>) -> Result<Arc<Event>> {
    Ok(Arc::new(Event::new(context, None, CL_COMMAND_USER)))
}

pub fn set_user_status(event: Arc<Event>, status: cl_int) -> Result {
    ensure(event.queue.is_none(), CL_INVALID_EVENT)?;
    ensure(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    ensure(event.advance(status), CL_INVALID_OPERATION)
}

pub fn add_callback(event: Arc<Event>, awaited: cl_int, callback: Option<StatusCallback>) -> Result {
    ensure((CL_COMPLETE..=CL_SUBMITTED).contains(&awaited), CL_INVALID_VALUE)?;
    lock(&event.state).callbacks.push((awaited, callback.ok_or(CL_INVALID_VALUE)?));
    event.call_back();
    Ok(())
}

pub fn wait_for_all(events: Vec<Arc<Event>>) -> Result {
    let first = events.first().ok_or(CL_INVALID_VALUE)?;
    events.iter().try_for_each(|event| first.context.check_same(&event.context))?;
    let mut result = Ok(());
    for event in &events {
        if event.wait().is_err() {
            _ = event.queue.as_ref().map(|queue| queue.tell_failure());
            result = Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
    }
    result
}

pub fn info(event: Arc<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue.as_deref().map_or_else(Info::null, Info::object),
        CL_EVENT_CONTEXT => Info::object(&*event.context),
        CL_EVENT_COMMAND_TYPE => Info::of(event.kind),
        CL_EVENT_COMMAND_EXECUTION_STATUS => Info::of(lock(&event.state).status),
        CL_EVENT_REFERENCE_COUNT => Info::references(&*event),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn profile(event: Arc<Event>, name: cl_profiling_info) -> Result<Info> {
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    };
    let state = lock(&event.state);
    let is_profiled = event.queue.as_ref().is_some_and(|queue| queue.is_profiled);
    ensure(is_profiled && state.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    Ok(Info::of(state.times[status as usize]))
}
