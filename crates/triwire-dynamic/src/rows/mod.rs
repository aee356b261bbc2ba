//! The seam for stores of columns: it shows the values of one message, and builds a message of values.
//!
//! Types and fields are named by their positions in the [mapping](Rows::mapping). A number is a *word*, as the mapping
//! describes it. Any other value is a word too, which means something only to the [`Row`] or the [`Draft`] that gave it.

mod draft;
mod row;

use std::borrow::Cow;

use triwire::internal::Result;
use triwire::internal::rules::json::enums;
use triwire_schema::mapping::{Mapping, Style};

pub use self::draft::{Draft, List};
pub use self::row::Row;
use crate::host::{RecordBuilder, write};
use crate::job::Rules;
use crate::json::declared::DeclaredEnum;
use crate::json::options::JsonOptions;
use crate::record::Record;
use crate::{Format, Limits, MessageType, Options};

/// Reads and writes messages of one type, and reuses its memory. Data that the schema lacks has no column, so it is an
/// error unless the options ignore it.
#[derive(Clone)]
pub struct Rows {
    ty: MessageType,
    rules: Rules,
    /// For a value that a column holds as Protobuf or as ProtoJSON.
    inner_rules: Rules,
    record: Record,
    inner_record: Record,
    out: Vec<u8>,
}

impl Rows {
    /// Fails for a type that cannot be stored by itself.
    pub fn new(ty: &MessageType, options: &Options) -> Result<Self> {
        ty.check_root()?;
        let rules = Rules { keep_bad_text: false, ..ty.rules(options) };
        let inner_rules = Rules { style: Style::Proto, json: JsonOptions::NONE, ..rules };
        let (record, inner_record, out) = Default::default();
        Ok(Self { ty: ty.clone(), rules, inner_rules, record, inner_record, out })
    }

    /// The mapping, and the position of the messages' type in it.
    pub fn mapping(&self) -> (&Mapping, usize) {
        (&self.ty.plan.mapping, self.ty.index)
    }

    /// The limits of the options.
    pub fn limits(&self) -> &Limits {
        &self.rules.limits
    }

    /// Whether the options drop what the schema lacks.
    pub fn ignores_unknown(&self) -> bool {
        !self.rules.reject_unknown
    }

    /// Reads a message, all of whose strings must be UTF-8.
    #[inline]
    pub fn read(&mut self, format: Format, input: &[u8]) -> Result<Row<'_>> {
        let job = self.ty.job(&self.rules);
        self.record.decode(job, format, input)?;
        self.record.check_text(job)?;
        Ok(Row { job: self.ty.job(&self.inner_rules), record: self.record.view() })
    }

    /// Encodes the message that `fill` builds, whose root must be the first that it opens. `size` is about how many bytes
    /// its values take, which decides how much memory it may use.
    #[inline]
    pub fn write(
        &mut self,
        format: Format,
        size: usize,
        fill: impl FnOnce(&mut Draft<'_>) -> Result<()>,
    ) -> Result<&[u8]> {
        let (job, limits) = (self.ty.job(&self.rules), &self.rules.limits);
        let budget = limits.budget(size.min(limits.size()) as u32);
        let record = RecordBuilder::new(&mut self.record, job, format, budget);
        fill(&mut Draft { record, inner_rules: &self.inner_rules, inner_record: &mut self.inner_record })?;
        write(job, &mut self.record, budget, format, &mut self.out)?;
        Ok(&self.out)
    }

    /// The name of a value of the enum at `index`, the names of its flags, or else its digits.
    pub fn enum_text(&self, index: usize, word: u64) -> Cow<'_, str> {
        let plan = &self.ty.plan;
        plan.enum_name(index, word).map(Cow::Borrowed).unwrap_or_else(|| {
            match enums::flag_names(&DeclaredEnum::new(plan, index, Style::Plain), word) {
                Some(flags) => flags.join(" ").into(),
                None => plan.mapping.enums[index].scalar.integer(word).to_string().into(),
            }
        })
    }

    /// Fails for a word that the enum at `index` does not declare.
    pub fn declared(&self, index: usize, word: u64) -> Result<u64> {
        let unknown = || enums::unknown_number(&self.ty.plan.mapping.enums[index].full_name, word);
        self.ty.plan.enum_name(index, word).map(|_| word).ok_or_else(unknown)
    }

    /// The word for what [`Rows::enum_text`] gives.
    pub fn enum_word(&self, index: usize, text: &str) -> Result<u64> {
        let plan = &self.ty.plan;
        enums::parse(text, &DeclaredEnum::new(plan, index, Style::Plain), plan.mapping.enums[index].scalar)
    }
}
