//! What a kernel must compute, as far as the interpreter can tell that it is defined.
//!
//! Cutting a kernel down soon makes it read what nothing wrote, or makes its work-items write one place. Any result
//! is then right. So the interpreter watches for races, and runs it again with other junk and other addresses.

use xebec_ir::interpreter::{self, Argument, Fault, Launch};
use xebec_ir::{Function, Module, Position};

/// Both signs, and what a compiler likes to choose for an undefined value.
const OTHER_JUNK: [u8; 3] = [0x32, 0x00, 0xff];
/// A word that changes with the junk is not compared at all, since most bytes of a pointer do not change.
const WORD_BYTES: usize = 8;

/// A launch that has run to its end on the interpreter.
pub struct Reference<'a> {
    module: &'a Module,
    kernel: &'a Function,
    launch: Launch,
    arguments: &'a [Argument],
    results: Vec<Argument>,
    steps: u64,
}

impl<'a> Reference<'a> {
    /// The module must be [interpretable](xebec_opt::make_interpretable). A fault is the kernel's.
    pub fn new(
        module: &'a Module,
        kernel: &'a Function,
        launch: &Launch,
        arguments: &'a [Argument],
    ) -> Result<Self, Fault> {
        let launch = Launch { stop_at_division_by_zero: true, ..launch.clone() };
        let mut results = arguments.to_vec();
        let steps = interpreter::run(module, kernel, &Launch { stop_at_races: true, ..launch.clone() }, &mut results)?;
        Ok(Self { module, kernel, launch, arguments, results, steps })
    }

    /// The first defined word in which another run's buffers differ.
    pub fn first_difference(&self, actual: &[Argument]) -> Result<Option<String>, Fault> {
        let mut expected = self.results.clone();
        if actual != expected {
            for other in self.other_results()? {
                for buffers in expected.iter_mut().zip(&self.results).zip(other.iter().zip(actual)) {
                    if let (
                        (Argument::Buffer(expected), Argument::Buffer(first)),
                        (Argument::Buffer(other), Argument::Buffer(actual)),
                    ) = buffers
                    {
                        excuse(expected, [first, other], actual);
                    }
                }
            }
        }
        Ok(xebec_opt::first_difference(self.kernel, &expected, actual))
    }

    /// Checks that the kernel does not stop, or take another path, with other junk.
    pub fn check_path(&self) -> Result<(), Fault> {
        self.other_results().map(drop)
    }

    fn other_results(&self) -> Result<Vec<Vec<Argument>>, Fault> {
        let run = |junk| {
            let (launch, mut results) = (Launch { junk, ..self.launch.clone() }, self.arguments.to_vec());
            if interpreter::run(self.module, self.kernel, &launch, &mut results)? == self.steps {
                return Ok(results);
            }
            let reason = "its path depends on an undefined value, or on an address".into();
            Err(Fault { reason, function: self.kernel.name.clone(), work_item: None, position: Position::default() })
        };
        OTHER_JUNK.into_iter().map(run).collect()
    }
}

/// Expects the `actual` bytes wherever two runs disagree.
fn excuse(expected: &mut [u8], [first, second]: [&[u8]; 2], actual: &[u8]) {
    let runs = first.chunks(WORD_BYTES).zip(second.chunks(WORD_BYTES));
    for ((expected, actual), (first, second)) in
        expected.chunks_mut(WORD_BYTES).zip(actual.chunks(WORD_BYTES)).zip(runs)
    {
        if first != second {
            expected.copy_from_slice(actual);
        }
    }
}
