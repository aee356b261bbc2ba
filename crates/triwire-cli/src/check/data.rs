//! Reads stored records under both schemas, up to the first that does not read the same.

use std::path::Path;

use serde::Serialize;
use triwire_dynamic::{Format, Message, StreamError};
use triwire_schema::evolution::Pair;
use triwire_schema::mapping::Style;

use super::difference::{Comparer, Difference};
use super::versions::Versions;
use crate::failure::Result;
use crate::flags::ReadingFlags;
use crate::formats;
use crate::input::Input;
use crate::io::file_path;

#[derive(Serialize)]
pub struct Trial {
    #[serde(skip)]
    pub format: Format,
    /// How many were read. A difference is in the last of them.
    pub records: u64,
    pub difference: Option<Difference>,
}

/// A record that is bad under the old schema is bad input, and says nothing of the new one.
pub fn try_records(
    path: &Path,
    versions: Versions<'_>,
    root: Pair,
    style: Style,
    flags: &ReadingFlags,
) -> Result<Trial> {
    let (path, old_type, new_type) =
        (file_path(Some(path)), versions.old.ty(root.old)?, versions.new.ty(root.new)?);
    let format = formats::of_input(flags.from, path, old_type.own_format(), true)?;
    let options = flags.options().json_style(style.into());
    let (mut old, mut new) =
        (Message::with_options(&old_type, options), Message::with_options(&new_type, options));
    let mut comparer = Comparer::new(versions, format, options);

    let (mut input, mut records) = Input::open(path, &old_type, format, flags, true)?;
    let (mut trial, mut good) = (Trial { format, records: 0, difference: None }, 0);
    while trial.difference.is_none() {
        let (bytes, place) = match records.next_record() {
            Ok(Some(record)) => record,
            Ok(None) => break,
            Err(error) => return Err(input.explain(error)),
        };
        trial.records += 1;
        old.set_budget(place.budget);
        new.set_budget(place.budget);
        let checked = flags.scrutiny().check(&old_type, format, &flags.limits(), bytes);
        match checked.and_then(|()| old.decode(format, bytes)).map_err(|error| place.locate(error)) {
            Err(error) => {
                if let Err(error) = input.skip_or_fail(error) {
                    return Err(input.explain(StreamError::Data(error)));
                }
            }
            Ok(()) => {
                good += 1;
                trial.difference = match new.decode(format, bytes) {
                    Ok(()) => comparer.compare(root, &old, &new).err(),
                    Err(error) => Some(Difference::failure(&old, place.locate(error))),
                };
            }
        }
    }
    input.finish(good).map(|()| trial)
}
