//! What both fronts do with one message, and with `--version`.

use std::io::Cursor;

use triwire_dynamic::{Converter, ErrorKind, Format, JsonStyle, MessageType, Options, StreamError};

use crate::failure::{Failure, Result, note, warn};
use crate::formats::is_binary;
use crate::io::{print, to_utf8};

/// A message that is in memory, with the name that errors give it.
pub struct Source {
    pub name: String,
    pub format: Format,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn convert(&self, ty: &MessageType, to: Format) -> Result<Vec<u8>> {
        self.try_convert(ty, to, Options::new()).map_err(|error| self.failure(error))
    }

    /// The official tool lets a flaw of this `kind` pass, so that is a warning, and `leniently` tries again.
    pub fn convert_despite(
        &self,
        kind: ErrorKind,
        ty: &MessageType,
        to: Format,
        leniently: impl FnOnce() -> Result<(MessageType, Options)>,
    ) -> Result<Vec<u8>> {
        match self.try_convert(ty, to, Options::new()) {
            Err(StreamError::Data(flaw)) if flaw.kind() == kind => {
                let (ty, options) = leniently()?;
                let output = self.try_convert(&ty, to, options).map_err(|error| self.failure(error))?;
                warn(format_args!("{}: {flaw}", self.name), &[]);
                Ok(output)
            }
            outcome => outcome.map_err(|error| self.failure(error)),
        }
    }

    fn try_convert(
        &self,
        ty: &MessageType,
        to: Format,
        options: Options,
    ) -> std::result::Result<Vec<u8>, StreamError> {
        let (input, mut output) = (Box::new(Cursor::new(self.bytes.clone())), Vec::new());
        let input = if is_binary(self.format) { input } else { to_utf8(input).map_err(StreamError::Read)? };
        // flatc knows one style, whatever marks the schema has.
        let options = options.json_style(JsonStyle::Flatc);
        Converter::new(ty, self.format, to, options).pipe(input, &mut output).map(|_| output)
    }

    pub fn failure(&self, error: StreamError) -> Failure {
        let failure = Failure::new(format_args!("{}: {error}", self.name));
        let cures = Failure::from(error).into_hints();
        cures.into_iter().map(|cure| format!("with `triwire convert`: {cure}")).fold(failure, Failure::hint)
    }
}

/// Scripts parse the official line, so the truth goes to standard error.
pub fn print_version(official: &str) -> Result<()> {
    note(format_args!("this is triwire {}, which follows that version", env!("CARGO_PKG_VERSION")));
    print(official)
}
