//! The flags that name a schema, for a command that can do without.

use std::path::PathBuf;

use clap::{Args, value_parser};
use triwire_dynamic::{MessageType, Schema, SchemaOptions};

use crate::failure::{Failure, Result};

#[derive(Args)]
#[command(next_help_heading = "Schema")]
pub struct OptionalSchema {
    /// The schema: a .proto, a .fbs, a .bfbs or a descriptor set [default: the structure is guessed]
    #[arg(short, long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// A folder to search for imports; the schema's own is searched last
    #[arg(short = 'I', long, value_name = "DIR", requires = "schema")]
    include: Vec<PathBuf>,

    /// The message type, by its full name or an ending [default: the root_type, or the only message
    /// that no other uses]
    #[arg(short = 't', long = "type", value_name = "NAME", requires = "schema")]
    type_name: Option<String>,

    /// How deep the declarations of messages, and structs, may nest in a schema
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = 31)]
    #[arg(value_parser = value_parser!(u32).range(1..=1000))]
    max_schema_depth: u32,
}

impl OptionalSchema {
    pub fn load(&self) -> Result<Option<MessageType>> {
        let Some(path) = &self.schema else { return Ok(None) };
        let options = SchemaOptions::new().max_depth(self.max_schema_depth);
        let options = self.include.iter().fold(options, SchemaOptions::include);
        let schema = Schema::load_with(path, &options).map_err(Failure::new)?;
        let ty = match &self.type_name {
            Some(name) => schema.message(name).map_err(Failure::wrong_call),
            None => {
                schema.root().map_err(|error| Failure::wrong_call(error).hint("name the message with --type"))
            }
        };
        ty.map(Some)
    }
}
