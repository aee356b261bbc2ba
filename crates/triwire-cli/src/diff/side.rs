//! One of the two inputs, a record at a time.

use std::path::Path;

use triwire_dynamic::{Format, Limits, Message, MessageType, Records, Scrutiny, StreamError};

use crate::failure::Result;
use crate::flags::ReadingFlags;
use crate::input::{Input, Role};
use crate::io::Reader;

pub struct Side {
    /// The latest record.
    pub message: Message,
    /// How many there have been.
    pub count: u64,
    /// It is `None` once the input has ended or failed.
    input: Option<Input>,
    records: Records<Reader>,
    whole: MessageType,
    format: Format,
    scrutiny: Scrutiny,
    limits: Limits,
}

impl Side {
    /// For input of the type `whole`, which is read into `message`. That may have only some of its fields.
    pub fn open(
        path: Option<&Path>,
        whole: &MessageType,
        message: Message,
        format: Format,
        flags: &ReadingFlags,
    ) -> Result<Self> {
        let (input, records) = Input::open(path, whole, format, flags, Role::Compared, false)?;
        Ok(Self {
            message,
            count: 0,
            input: Some(input),
            records,
            whole: whole.clone(),
            format,
            scrutiny: flags.scrutiny(),
            limits: flags.limits(),
        })
    }

    pub fn name(&self) -> String {
        self.input.as_ref().map_or("", Input::name).into()
    }

    /// Reads the next record, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let Some(input) = self.input.take() else { return Ok(false) };
        match self.read() {
            Ok(true) => self.input = Some(input),
            Ok(false) => {}
            Err(error) => return Err(input.explain(error)),
        }
        Ok(self.input.is_some())
    }

    fn read(&mut self) -> std::result::Result<bool, StreamError> {
        let Some((bytes, place)) = self.records.next_record()? else { return Ok(false) };
        self.message.set_budget(place.budget);
        let checked = self.scrutiny.check(&self.whole, self.format, &self.limits, bytes);
        checked
            .and_then(|()| self.message.decode(self.format, bytes))
            .map_err(|error| place.locate(error))?;
        self.count += 1;
        Ok(true)
    }
}
