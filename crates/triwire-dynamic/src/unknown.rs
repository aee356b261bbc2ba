//! Data that the schema lacks and that cannot be kept: it is refused, marked or dropped, as the rules say.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::rules::flatbuffers::FORMAT_NAME;
use triwire::internal::rules::json::enums::unknown_number;
use triwire_schema::mapping::Field;

use crate::job::{Job, Rules};
use crate::plan::Plan;
use crate::record::{ROOT, Record};
use crate::{Encoding, Format};

/// Among a message's unknown fields, this stands for data of a FlatBuffer that could not be kept. No Protobuf
/// field starts with a zero.
pub const LOST: &[u8] = b"\0FlatBuffers data";

/// For a number that the closed enum of `field` lacks.
pub fn undeclared_error(plan: &Plan, field: &Field, word: u64) -> Error {
    let name = plan.closed_enum(field).map_or("", |enumeration| &plan.mapping.enums[enumeration].full_name);
    unknown_number(name, word)
}

impl Rules {
    /// For unknown data that cannot be kept.
    pub fn drop_unknown(&self, error: impl FnOnce() -> Error) -> Result<()> {
        if self.reject_unknown { Err(error()) } else { Ok(()) }
    }
}

impl Record {
    /// Fails if a message holds unknown data that `format` has no place for. JSON leaves it out, as ProtoJSON
    /// prescribes.
    #[inline(always)]
    pub fn check_unknown(&self, job: Job<'_>, format: Format) -> Result<()> {
        if self.arena.has_unknown && job.rules.keep_unknown { self.find_loss(job, format) } else { Ok(()) }
    }

    #[cold]
    fn find_loss(&self, Job { plan, ty, .. }: Job<'_>, format: Format) -> Result<()> {
        let name = match format.encoding() {
            Encoding::Json => return Ok(()),
            Encoding::FlatBuffers => FORMAT_NAME,
            Encoding::Protobuf => "Protobuf",
            Encoding::Text => "text",
        };
        let record = self.view();
        let is_lost =
            |&field: &u64| !format.is_protobuf() || record.text(field).bytes().first() == LOST.first();
        record.visit(plan, ty, ROOT, &|ty, block| {
            let unknown = record.list(record.field(block, plan.layout(ty).unknown).unwrap_or(0));
            if unknown.iter().any(is_lost) { Err(Error::would_lose(name)) } else { Ok(()) }
        })
    }
}
