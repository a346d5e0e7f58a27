//! Compiled objects and libraries, and their binary form, which `docs/opencl.md` describes.

use xebec_runtime::Unit;

const MAGIC: &[u8] = b"XEBECAR";
const VERSION: u8 = 1;

pub struct Archive {
    pub is_library: bool,
    pub units: Vec<Unit>,
}

impl Archive {
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &[VERSION, self.is_library.into()], &(self.units.len() as u64).to_le_bytes()].concat();
        for field in self.units.iter().flat_map(|unit| [unit.options.as_bytes(), &unit.bytes]) {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field);
        }
        bytes
    }

    /// `None` if the bytes are some other kind of file.
    pub fn read(bytes: &[u8]) -> Option<Result<Archive, String>> {
        Some(match bytes.strip_prefix(MAGIC)? {
            [version, ..] if *version > VERSION => Err("the compiled object is from a later release of Xebec".into()),
            rest => parse(rest).ok_or_else(|| "the compiled object is damaged".into()),
        })
    }
}

fn parse(bytes: &[u8]) -> Option<Archive> {
    let &[VERSION, kind @ (0 | 1), ref rest @ ..] = bytes else { return None };
    let mut rest = rest;
    let count = number(&mut rest)?;
    let unit = |_| Some(Unit { options: String::from_utf8(field(&mut rest)?).ok()?, bytes: field(&mut rest)? });
    let units = (0..count).map(unit).collect::<Option<_>>()?;
    rest.is_empty().then_some(Archive { is_library: kind == 1, units })
}

fn number(rest: &mut &[u8]) -> Option<usize> {
    u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?).try_into().ok()
}

fn field(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let length = number(rest)?;
    rest.split_off(..length).map(<[u8]>::to_vec)
}
