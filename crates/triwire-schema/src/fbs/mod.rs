//! The `.fbs` compiler.

use crate::compiler::{Compiler, Input};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;

pub(crate) fn compile(_: &Compiler, _: &[Input], _: &mut Model) -> Result<()> {
    Err(Diagnostic::unplaced(".fbs files are not supported yet"))
}
