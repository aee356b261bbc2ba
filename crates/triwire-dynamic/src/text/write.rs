//! Writes the text format as `protoc --decode` does: a line for each value, in the order of numbers.

use triwire::internal::Result;
use triwire::internal::mem::output::Output;
use triwire_schema::mapping::{Count, Field, Form, Kind, Number, Scalar};

use super::print::{Float, Print, Quoted};
use crate::job::{Job, Rules};
use crate::plan::{Omit, Plan};
use crate::record::{Block, ROOT, Span, View};

/// This much text stays in the processor's cache until it is handed over.
const PIECE: usize = 128 << 10;

/// Takes output a piece at a time.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]);

pub(super) struct Writer<'a> {
    out: Output<'a>,
    sink: Option<Sink<'a>>,
    /// How much the sink has taken.
    handed: usize,
    pub(super) record: View<'a>,
    plan: &'a Plan,
    rules: &'a Rules,
    /// The brackets that are open.
    depth: u32,
}

#[inline(never)]
pub fn root(job: &Job<'_>, record: &View<'_>, out: &mut Vec<u8>) -> Result<()> {
    write(job, record, out, None)
}

/// As [`root`], in memory that does not grow with the number of lines.
pub fn in_pieces(job: &Job<'_>, record: &View<'_>, sink: Sink<'_>) -> Result<()> {
    let mut rest = Vec::new();
    write(job, record, &mut rest, Some(sink)).map(|()| sink(&rest))
}

fn write<'a>(job: &Job<'a>, record: &View<'a>, out: &'a mut Vec<u8>, sink: Option<Sink<'a>>) -> Result<()> {
    let (&Job { plan, ty, rules }, out) = (job, Output::new(out));
    let mut writer = Writer { out, sink, handed: 0, record: *record, plan, rules, depth: 0 };
    writer.fields(ty, ROOT).map(|()| writer.out.commit())
}

impl Writer<'_> {
    fn fields(&mut self, ty: usize, block: Block) -> Result<()> {
        let (plan, record) = (self.plan, self.record);
        let form = plan.message(ty).form;
        for (_, field, word) in record.fields(plan, ty, block) {
            if let Some(entry) = field.message().filter(|&child| plan.message(child).form == Form::MapEntry)
                && field.count == Count::Many
            {
                self.unsorted_entries(field, entry, word)?;
            } else if form == Form::MapEntry || !Omit::unless_set(field).omits(word) {
                record.each(
                    plan,
                    field,
                    word,
                    #[inline(always)]
                    |element| self.value(field, element),
                )?;
            }
        }
        let unknown = record.field(block, plan.layout(ty).unknown).filter(|_| self.rules.keep_unknown);
        let unknown = record.list(unknown.unwrap_or(0));
        unknown.iter().try_for_each(|&fields| self.unknown(Span::of(fields), form))
    }

    /// A map that was read as a list is printed in the order of its keys too.
    fn unsorted_entries(&mut self, field: &Field, ty: usize, list: u64) -> Result<()> {
        let (plan, record) = (self.plan, self.record);
        for (_, entry) in record.by_key(plan, ty, record.list(list)) {
            self.value(field, entry).map_err(|error| error.in_field(&field.name))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, field: &Field, word: u64) -> Result<()> {
        let name = field.text_name();
        match field.kind {
            Kind::Number(number) => self.number(name, number, word),
            Kind::String { .. } => self.scalar(name, Quoted::Text(self.record.text(word).bytes())),
            Kind::Bytes(_) => self.scalar(name, Quoted::Bytes(self.record.text(word).bytes())),
            Kind::Message { index, .. } => self.message(name, |writer| writer.fields(index, word as Block)),
        }
    }

    #[inline(always)]
    fn number(&mut self, name: &str, number: Number, word: u64) -> Result<()> {
        let plan = self.plan;
        let enumeration = number.enumeration.filter(|&index| plan.mapping.enums[index].named_in_proto);
        match (enumeration.and_then(|index| plan.enum_name(index, word)), number.scalar) {
            (Some(value), _) => self.scalar(name, value),
            (_, Scalar::Bool) => self.scalar(name, if word == 0 { "false" } else { "true" }),
            (_, Scalar::F32) => self.scalar(name, Float::Narrow(f32::from_bits(word as u32))),
            (_, Scalar::F64) => self.scalar(name, Float::Wide(f64::from_bits(word))),
            (_, integer) if integer.is_signed() => self.scalar(name, word as i64),
            _ => self.scalar(name, word),
        }
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self, name: impl Print, value: impl Print) -> Result<()> {
        self.line(name);
        self.out.put(*b": ");
        value.print(&mut self.out);
        self.end_line(*b"\n")
    }

    #[inline(always)]
    pub(super) fn message(
        &mut self,
        name: impl Print,
        content: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.levels() == 0 {
            return Err(self.rules.limits.too_deep());
        }
        self.line(name);
        self.end_line(*b" {\n")?;
        self.depth += 1;
        content(self)?;
        self.depth -= 1;
        self.line("}");
        self.end_line(*b"\n")
    }

    /// The levels of messages that may still be entered.
    pub(super) fn levels(&self) -> u32 {
        self.rules.levels.saturating_sub(1 + self.depth)
    }

    /// Starts a line.
    #[inline(always)]
    fn line(&mut self, text: impl Print) {
        const SPACES: [u8; 32] = [b' '; 32];
        let width = 2 * self.depth as usize;
        (0..width / SPACES.len()).for_each(|_| self.out.put(SPACES));
        self.out.put_first(SPACES, width % SPACES.len());
        text.print(&mut self.out);
    }

    /// Names and indentation may be any length, so the size of the record does not bound the text.
    #[inline(always)]
    fn end_line<const N: usize>(&mut self, ending: [u8; N]) -> Result<()> {
        self.out.put(ending);
        self.rules.limits.check_size(self.handed + self.out.len())?;
        if self.out.len() >= PIECE
            && let Some(sink) = &mut self.sink
        {
            sink(self.out.written());
            self.handed += self.out.len();
            self.out.truncate(0);
        }
        Ok(())
    }
}
