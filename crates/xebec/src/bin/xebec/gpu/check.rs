//! `xebec run --gpu --check`: runs the simulator beside the device, and reports where they differ.

use anyhow::{Result, bail, ensure};
use xebec_sim::{Argument, Buffer, ChannelType, Fault, Launch, Memory, Options, Program, SamplerFilter};
use xebec_zebin::Kernel;

use super::verdict::Rule;
use crate::element::Element;
use crate::run::{Array, describe};

/// The most runs with random rounding. They stop when no difference is left.
const ROUNDING_RUNS: u64 = 16;
/// The differences that are shown of each array.
const SHOWN: usize = 4;

/// What each array holds.
type Contents = Vec<Vec<u8>>;

/// Repeats a launch, and leaves the memory as it was.
struct Simulation<'a> {
    program: &'a Program,
    launch: &'a Launch,
    memory: &'a Memory,
    /// The arrays' buffers, and last the program's variables.
    buffers: Vec<Buffer>,
    initial: Contents,
}

impl Simulation<'_> {
    fn read(&self) -> Contents {
        self.buffers.iter().map(|&buffer| self.memory.read(buffer)).collect()
    }

    fn write(&self, contents: &Contents) {
        self.buffers.iter().zip(contents).for_each(|(&buffer, bytes)| self.memory.write(buffer, bytes));
    }

    /// The work-groups run one by one, so that two runs differ only by their options.
    fn run(&self, options: Options) -> Result<Contents, Fault> {
        let before = self.read();
        self.write(&self.initial);
        let launch = Launch { options: Options { serial: true, ..options }, ..self.launch.clone() };
        let results = self.program.run(self.memory, &launch).map(|_| self.read());
        self.write(&before);
        results
    }
}

pub struct Check<'a> {
    simulation: Simulation<'a>,
    expected: Contents,
}

/// A value of an array.
#[derive(Clone, Copy)]
struct Place {
    array: usize,
    index: usize,
    rule: Rule,
}

impl Place {
    fn of(self, contents: &Contents) -> &[u8] {
        &contents[self.array][self.index * self.rule.element.size..][..self.rule.element.size]
    }
}

impl<'a> Check<'a> {
    /// Runs the simulator. It goes first, so that a kernel that faults there never reaches the device.
    pub fn start(
        program: &'a Program,
        launch: &'a Launch,
        memory: &'a Memory,
        arrays: &[Array],
    ) -> Result<Self, Fault> {
        let [_, variables, _] = program.data();
        let buffers = arrays.iter().map(|array| array.buffer).chain([variables]).collect();
        let mut simulation = Simulation { program, launch, memory, buffers, initial: Vec::new() };
        simulation.initial = simulation.read();
        Ok(Check { expected: simulation.run(launch.options)?, simulation })
    }

    /// Judges the device's results, which are in the memory by now. Says how well they agree, or fails.
    pub fn finish(self, kernel: &Kernel, arrays: &[Array]) -> Result<String> {
        let Check { simulation, expected } = &self;
        let (actual, options) = (&simulation.read(), simulation.launch.options);
        let places = || arrays.iter().enumerate().flat_map(|(number, array)| self.places(kernel, number, array));
        let mut wrong: Vec<Place> = places().filter(|place| place.of(actual) != place.of(expected)).collect();
        let unequal = wrong.len();
        let excuse = |wrong: &mut Vec<Place>, other: &Contents| {
            wrong.retain(|place| !place.rule.excuses(place.of(actual), place.of(expected), place.of(other)));
        };
        excuse(&mut wrong, expected);
        for seed in 1..=ROUNDING_RUNS {
            if !wrong.is_empty()
                && let Ok(other) = simulation.run(Options { random_rounding: Some(seed), ..options })
            {
                excuse(&mut wrong, &other);
            }
        }
        if !wrong.is_empty() {
            bail!("the device and the simulator differ:{}", self.describe(kernel, arrays, actual, &wrong));
        }
        let changed = places().filter(|place| place.of(expected) != place.of(&simulation.initial)).count();
        ensure!(changed > 0, "the kernel changes no buffer, so a comparison shows nothing");
        let closeness = match unequal {
            0 => "in every bit".into(),
            _ => format!("but for the rounding of {unequal}"),
        };
        Ok(format!("The device agrees with the simulator {closeness}. The kernel changes {changed} values.\n"))
    }

    fn places(&self, kernel: &Kernel, number: usize, array: &Array) -> impl Iterator<Item = Place> + use<> {
        let arguments = &self.simulation.launch.arguments;
        let given = arguments.iter().filter_map(|argument| match argument {
            Argument::Sampler(sampler) => Some(sampler.filter),
            _ => None,
        });
        let mut filters = given.chain(kernel.inline_samplers.iter().map(|sampler| sampler.filtermode));
        let is_filtered = filters.any(|filter| filter == SamplerFilter::Linear);
        let normalized = [ChannelType::Unorm8, ChannelType::Snorm8, ChannelType::Unorm16, ChannelType::Snorm16];
        let is_normalized =
            matches!(&arguments[array.index], Argument::Image(image) if normalized.contains(&image.format.data_type));
        let (element, expected) = (array.layout.element().unwrap_or(Element::BYTE), &self.expected[number]);
        let rule = Rule::new(element, expected, is_normalized, is_filtered);
        (0..expected.len() / element.size).map(move |index| Place { array: number, index, rule })
    }

    fn describe(&self, kernel: &Kernel, arrays: &[Array], actual: &Contents, wrong: &[Place]) -> String {
        let Check { simulation, expected } = self;
        let mut text = String::new();
        for places in wrong.chunk_by(|one, next| one.array == next.array) {
            let Place { array, rule: Rule { element, .. }, .. } = places[0];
            let (argument, all) = (describe(kernel, arrays[array].index), actual[array].len() / element.size);
            text += &format!("\n  {argument}: {} of {all} values", places.len());
            for place in places.iter().take(SHOWN) {
                let [actual, expected] = [actual, expected].map(|contents| element.show(place.of(contents)));
                text += &format!("\n    [{}] is {actual} on the device, and {expected} on the simulator", place.index);
            }
        }
        let reordered = simulation.run(Options { seed: 1, ..simulation.launch.options });
        if reordered.is_ok_and(|other| wrong.iter().any(|place| place.of(&other) != place.of(expected))) {
            text += "\n  the simulator's own result changes with the order of threads or with uninitialised memory, so \
                     the kernel may have no single right one";
        }
        text
    }
}
