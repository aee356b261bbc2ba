//! What is measured: the user's records, under their own schema or an inferred one.

use std::path::Path;

use triwire_dynamic::{Error, Format, MessageType, Options, Schema, StreamError};
use triwire_schema::infer::{Inference, Language, Rounding};

use super::dataset::{Dataset, Decoder};
use super::sample::Sample;
use crate::failure::{Failure, Result};
use crate::flags::{ReadingFlags, SchemaFlags};
use crate::input::{Input, Role};
use crate::{formats, infer};

pub struct Subject {
    pub ty: MessageType,
    pub options: Options,
    pub dataset: Dataset,
    /// The text of the schema, if none was given.
    pub inferred: Option<String>,
}

impl Subject {
    pub fn read(
        path: Option<&Path>,
        schema: &SchemaFlags,
        flags: &ReadingFlags,
        rounding: Rounding,
    ) -> Result<Self> {
        let given = schema.load_if_given()?;
        let (format, (mut input, records)) = match &given {
            Some(ty) => {
                let format = formats::of_input(flags, path, ty.own_format(), true)?;
                (format, Input::open(path, ty, format, flags, Role::Only, true)?)
            }
            None => {
                let (input, records) =
                    infer::json_format(path, flags).and_then(|_| infer::open_json(path, flags))?;
                (Format::JsonLines, (input, records.opening_arrays_of_objects()))
            }
        };
        let sample = Sample::draw(records, |cut| input.skip_cut(cut));
        let mut on_bad = |error| input.skip_or_fail(error);
        let build = |mut sample| -> std::result::Result<_, StreamError> {
            let (ty, options, inferred) = match given {
                Some(ty) => (ty, flags.options(), None),
                None => {
                    let text =
                        inferred_schema(&mut sample, Inference::new(flags.limits(), rounding), &mut on_bad)?;
                    let root = Schema::from_proto(&text).and_then(|schema| schema.message("Root"));
                    (root.map_err(Error::invalid)?, flags.options(), Some(text))
                }
            };
            let decoder = Decoder::new(&ty, format, options).scrutinising(flags.scrutiny(), flags.limits());
            let dataset = Dataset::build(sample, decoder, on_bad)?;
            Ok(Self { ty, options, dataset, inferred })
        };
        let subject = match sample.and_then(build) {
            Ok(subject) => subject,
            Err(error) => return Err(input.explain(error)),
        };
        input.finish(subject.dataset.messages.len() as u64)?;
        if subject.dataset.messages.is_empty() {
            return Err(Failure::new("the input has no record to measure"));
        }
        Ok(subject)
    }
}

/// It takes the bad records out of the sample.
fn inferred_schema(
    sample: &mut Sample,
    mut inference: Inference,
    mut on_bad: impl FnMut(Error) -> std::result::Result<(), Error>,
) -> std::result::Result<String, Error> {
    let mut runs: Vec<_> = sample.runs.iter_mut().collect();
    runs.sort_by_key(|run| run.position);
    for run in runs {
        for (text, place) in std::mem::take(&mut run.records) {
            match inference.add(&text) {
                Ok(()) => run.records.push((text, place)),
                Err(error) => on_bad(place.locate(error)).map(|()| sample.skipped += 1)?,
            }
        }
    }
    inference.schema(Language::Proto)
}
