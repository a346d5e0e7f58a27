//! Refuses the decorations and execution modes of SPIR-V that would change a result, where its translator has left
//! them as metadata. The numbers are those of the SPIR-V specification. The others are hints or promises.

use super::Reader;
use super::error::{Result, unsupported};
use super::lexer::Cursor;

const DECORATIONS: &[(u32, &str)] = &[(28, "SaturatedConversion"), (39, "FPRoundingMode")];

const EXECUTION_MODES: &[(u32, &str)] = &[
    (4460, "DenormFlushToZero"),
    (4463, "RoundingModeRTZ"),
    (5620, "RoundingModeRTPINTEL"),
    (5621, "RoundingModeRTNINTEL"),
    (5622, "FloatingPointModeALTINTEL"),
];

impl<'a> Reader<'a> {
    /// After an instruction's `!spirv.Decorations`. Each entry starts with its number.
    pub(super) fn check_decorations(&self, list: Cursor<'a>) -> Result<()> {
        self.refuse_any(list, 0, "decoration", DECORATIONS)
    }

    /// Each entry of `!spirv.ExecutionMode` starts with a kernel and a number.
    pub(super) fn check_execution_modes(&self) -> Result<()> {
        let check = |list| self.refuse_any(self.cursor(list), 1, "execution mode", EXECUTION_MODES);
        self.outline.execution_modes.map_or(Ok(()), check)
    }

    fn refuse_any(&self, list: Cursor<'a>, place: usize, kind: &str, refused: &[(u32, &str)]) -> Result<()> {
        for entry in self.tuple(list)? {
            let Some(&item) = self.tuple(entry)?.get(place) else { continue };
            let number: u32 = item.peek().number()?;
            if let Some((_, name)) = refused.iter().find(|mark| mark.0 == number) {
                return Err(unsupported(list.offset(), format!("SPIR-V's {kind} `{name}` in metadata")));
            }
        }
        Ok(())
    }
}
