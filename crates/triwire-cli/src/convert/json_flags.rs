//! The flags that say how `convert` spells JSON, beside its style.

use triwire_dynamic::{Encoding, Format, MessageType, Options};

use super::Source;
use crate::failure::{Failure, Result, warn};

#[derive(clap::Args)]
#[command(next_help_heading = "JSON")]
pub struct JsonFlags {
    /// Also print the fields that have their default value, as ProtoJSON's printers and flatc can
    #[arg(long)]
    defaults: bool,

    /// Print the values of enums as numbers
    #[arg(long)]
    enum_numbers: bool,

    /// Indent by two spaces; the records of a stream then follow one another, each on several lines
    #[arg(long)]
    pretty: bool,

    /// Read and print the fields of bytes with these names in hex, in whichever message they are
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',')]
    hex: Vec<String>,
}

impl JsonFlags {
    pub fn add_to(&self, options: Options, ty: &MessageType) -> Result<Options> {
        let options = options.defaults(self.defaults).enum_numbers(self.enum_numbers).pretty(self.pretty);
        options.hex(ty, &self.hex).map_err(Failure::wrong_call)
    }

    /// Warns of the flags that a conversion between these formats has no use for.
    pub fn warn_of_idle(&self, sources: &[Source<'_>], to: Format) {
        let is_json = |format: Format| format.encoding() == Encoding::Json;
        let (reads, prints) = (sources.iter().any(|&(_, from)| is_json(from)), is_json(to));
        let flags = [
            ("--defaults", self.defaults),
            ("--enum-numbers", self.enum_numbers),
            ("--pretty", self.pretty),
            ("--hex", !self.hex.is_empty() && !reads),
        ];
        for (flag, _) in flags.iter().filter(|&&(_, is_given)| is_given && !prints) {
            warn(format_args!("{flag} changes nothing, since the output is not JSON"), &[]);
        }
    }
}
