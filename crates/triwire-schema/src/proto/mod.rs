//! The `.proto` compiler.

use crate::compiler::{Compiler, Input};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;

pub(crate) fn compile(_: &Compiler, _: &[Input], _: &mut Model) -> Result<()> {
    Err(Diagnostic::unplaced(".proto files are not supported yet"))
}
