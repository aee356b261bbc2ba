//! Reads stored records under both schemas, up to the first that does not read the same.

use std::mem;
use std::path::Path;

use serde::Serialize;
use triwire_dynamic::{Error, Format, Message};
use triwire_schema::evolution::Pair;
use triwire_schema::mapping::Style;

use super::difference::{Comparer, Difference};
use super::versions::Versions;
use crate::failure::Result;
use crate::flags::ReadingFlags;
use crate::formats;
use crate::input::{Input, Role};
use crate::io::file_path;

#[derive(Serialize)]
pub struct Trial {
    #[serde(skip)]
    pub format: Format,
    /// How many were read. A difference is in the last of them.
    pub records: u64,
    pub difference: Option<Difference>,
}

enum Found {
    Difference(Difference),
    /// What the old schema reads, and why the new one does not.
    Failure(Box<Message>, Error),
}

/// A record that is bad under the old schema is bad input, and says nothing of the new one.
pub fn try_records(
    path: &Path,
    versions: Versions<'static>,
    root: Pair,
    style: Style,
    flags: &ReadingFlags,
) -> Result<Trial> {
    let (path, old_type, new_type) =
        (file_path(Some(path)), versions.old.ty(root.old)?, versions.new.ty(root.new)?);
    let format = formats::of_input(flags, path, old_type.own_format(), true)?;
    let options = flags.options().json_style(style.into());
    let (scrutiny, limits) = (flags.scrutiny(), flags.limits());
    let (mut input, records) = Input::open(path, &old_type, format, flags, Role::Only, true)?;
    let make_test = move || {
        let [mut old, mut new] = [&old_type, &new_type].map(|ty| Message::with_options(ty, options));
        let mut comparer = Comparer::new(versions, format, options);
        move |bytes: &[u8], budget| {
            old.set_budget(budget);
            new.set_budget(budget);
            scrutiny.check(&old_type, format, &limits, bytes)?;
            old.decode(format, bytes)?;
            Ok(match new.decode(format, bytes) {
                Ok(()) => comparer.compare(root, &old, &new).err().map(Found::Difference),
                Err(error) => {
                    Some(Found::Failure(mem::replace(&mut old, Message::new(&old_type)).into(), error))
                }
            })
        }
    };
    let mut bad = 0;
    let skipped = |error| {
        bad += 1;
        input.skip(error)
    };
    let (good, found) = match records.search(&limits, make_test, skipped) {
        Ok(outcome) => outcome,
        Err(error) => return Err(input.explain(error)),
    };
    let difference = found.map(|(found, place)| match found {
        Found::Difference(difference) => difference,
        Found::Failure(old, error) => Difference::failure(&old, place.locate(error)),
    });
    input.finish(good).map(|()| Trial { format, records: good + bad, difference })
}
