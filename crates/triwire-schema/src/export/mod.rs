//! To be written.

use crate::Error;
use crate::model::Model;

pub fn to_fbs(_: &Model) -> Result<String, Error> {
    Err(Error::new("to be written".into()))
}

pub fn to_proto(_: &Model) -> Result<String, Error> {
    Err(Error::new("to be written".into()))
}
