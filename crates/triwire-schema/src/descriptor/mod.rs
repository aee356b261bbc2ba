//! To be written.

use crate::compiler::{Compiler, Input};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::model::Model;

/// Compiles a descriptor set. Each input's source holds its bytes.
pub(crate) fn compile(_: &Compiler, _: &[Input], _: &mut Model) -> Result<()> {
    Err(Diagnostic::unplaced("to be written"))
}

pub fn write(_: &Model) -> std::result::Result<Vec<u8>, Error> {
    Err(Error::new("to be written".into()))
}
