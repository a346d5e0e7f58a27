//! `concat`: joins fat binaries, and zebins that name their device, into one fat binary.

use std::path::{Path, PathBuf};

use xebec_isa::PRODUCTS;
use xebec_zebin::{Error, Program};

use crate::Session;
use crate::archive::{self, Member};
use crate::devices::dotted;
use crate::status::{Result, fail};
use crate::words::Words;

pub fn run(mut words: Words, session: &mut Session) -> Result<()> {
    let (mut output, mut members, mut has_input) = (PathBuf::from("concat.ar"), Vec::new(), false);
    while let Some(word) = words.next_flag() {
        if word == "-out" {
            output = words.output()?;
            continue;
        }
        let path = PathBuf::from(words.operand());
        let Some(bytes) = session.read_if_present(&path)? else {
            fail!(INVALID_COMMAND_LINE, "{} does not exist", path.display());
        };
        members.extend(members_of(&bytes).map_err(|failure| failure.within(&path))?);
        has_input = true;
    }
    if !has_input {
        fail!(INVALID_COMMAND_LINE, "`concat` needs the files to join");
    }
    // The output holds all that the inputs do, so it may be one of them.
    session.release_inputs();
    session.save(Path::new(""), vec![(output, archive::write(&members)?)])
}

fn members_of(bytes: &[u8]) -> Result<Vec<Member>> {
    let notes = match Program::read(bytes) {
        Ok(program) => program.target,
        Err(Error::Archive) => return archive::read(bytes),
        Err(error) => fail!(INVALID_FILE, "{error}"),
    };
    let family = PRODUCTS.iter().find(|product| product.target.product_family == notes.product_family);
    let device = match (notes.product_config, family) {
        (0, Some(product)) => product.family_name.to_owned(),
        (0, None) => {
            fail!(INVALID_FILE, "the zebin names no product: build a fat binary instead, as `-device dg1,` does")
        }
        (version, _) => dotted(version),
    };
    Ok(vec![(archive::name_for(&device), bytes.to_vec())])
}
