//! Finds where two messages of one type differ in value.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::ControlFlow;

use triwire::ErrorKind::{DepthLimit, ExpansionLimit, SizeLimit};
use triwire::JsonStyle;
use triwire::internal::protobuf::Reader;
use triwire::internal::{flexbuffers, json};
use triwire_schema::mapping::{Bare, Content, Count, Field, Kind, Presence, Scalar, WellKnown};

use super::value::is_written;
use crate::job::{Job, Rules};
use crate::json::{SpecialForm, quoted, special_form, write};
use crate::record::{Block, ROOT, Record, View};
use crate::unknown::LOST;
use crate::{Error, Format, Message, MessageRef, Value};

/// A place at which two messages differ. [`Message::diff`] finds them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `lines[1].sku` or `labels["tier"]`. An unknown field goes by its number.
    pub path: String,
    /// The value in the first message as JSON, or `None` if it is not set there.
    pub a: Option<String>,
    /// The value in the second message.
    pub b: Option<String>,
}

impl Message {
    /// Gives `found` each place at which `other` has another value, until it breaks off.
    ///
    /// How they were stored makes no difference: neither the order of fields, of a map's entries or of a keyed vector,
    /// nor whether a default or an empty list was written. An `Any` of a known type, a nested FlatBuffer and a
    /// FlexBuffer are compared by what they hold. All NaNs are equal, and -0.0 is not 0.0.
    ///
    /// Unknown Protobuf fields are compared by their bytes. The unknown slots of a FlatBuffer cannot be, and are an
    /// error. So is a message of another type.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use triwire_dynamic::{Format, Message, Schema};
    ///
    /// let probe = Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let (mut a, mut b) = (Message::new(&probe), Message::new(&probe));
    /// a.decode(Format::Json, br#"{"site": "north", "depths": [4, 9]}"#)?;
    /// b.decode(Format::Text, br#"depths: [4, 8] site: "north""#)?;
    ///
    /// let mut paths = Vec::new();
    /// a.diff(&b, |difference| {
    ///     paths.push(difference.path);
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(paths, ["depths[1]"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diff(
        &self,
        other: &Self,
        mut found: impl FnMut(Difference) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if self.ty != other.ty {
            return Err(Error::invalid("only messages of one type from one loaded schema can be compared"));
        }
        let (job, roots) = (self.ty.job(&self.state.rules.binary), [self.root(), other.root()]);
        let size = roots.iter().map(|root| root.record.bytes.len() as u32).fold(0, u32::saturating_add);
        let (budget, levels) = (job.rules.limits.budget(size), job.rules.levels);
        let mut comparer = Comparer { job, found: Some(&mut found), path: Vec::new(), budget, levels };
        match comparer.messages(job.ty, roots.map(|root| root.record), roots.map(|root| root.block)) {
            Err(Stop::Failed(error)) => Err(error),
            Ok(()) | Err(Stop::Enough) => Ok(()),
        }
    }
}

enum Stop {
    /// A difference was found, and no more are wanted.
    Enough,
    Failed(Error),
}

type Walk = Result<(), Stop>;

/// Each array of two has the first message's part and the second's.
type Records<'r> = [View<'r>; 2];

enum Step<'a> {
    Name(&'a str),
    Index(usize),
    Key(String),
    Unknown(u32),
}

struct Comparer<'a> {
    job: Job<'a>,
    /// It is `None` while the only question is whether two values are the same.
    found: Option<&'a mut dyn FnMut(Difference) -> ControlFlow<()>>,
    path: Vec<Step<'a>>,
    /// What is left for the messages inside bytes, which may be shared and may nest.
    budget: u64,
    levels: u32,
}

impl<'a> Comparer<'a> {
    /// A message that has no block is empty.
    fn messages(&mut self, ty: usize, records: Records<'_>, blocks: [Option<Block>; 2]) -> Walk {
        let outer = self.levels;
        self.levels = outer.saturating_sub(self.job.plan.message(ty).is_table().into());
        let walked = self.members(ty, records, blocks);
        self.levels = outer;
        walked
    }

    fn members(&mut self, ty: usize, records: Records<'_>, blocks: [Option<Block>; 2]) -> Walk {
        let plan = self.job.plan;
        let word = |side: usize, cell| records[side].field(blocks[side]?, cell);
        if plan.message(ty).well_known == Some(WellKnown::Any) {
            let [urls, contents] = [0, 1].map(|index| {
                [0, 1].map(|side| {
                    records[side].text(word(side, plan.layout(ty).cells[index]).unwrap_or(0)).bytes()
                })
            });
            if let Some(inner) = plan.type_of_url(urls[0]).filter(|_| urls[0] == urls[1])
                && self.contents(inner, Format::Protobuf, contents)?
            {
                return self.unknown_fields(ty, records, blocks);
            }
        }
        // JSON has no names for the fields of a special form, and so a path has none.
        let has_names = matches!(self.form(ty), None | Some(SpecialForm::Bare(Bare::Open)))
            || self.is_atom(ty)
            || plan.message(ty).well_known == Some(WellKnown::Any);
        let message = |side: usize| MessageRef { plan, record: records[side], ty, block: blocks[side] };
        let (a, b) = (message(0), message(1));
        for (index, (field, cell)) in plan.fields(ty).enumerate() {
            if field.message().is_none() && a.has_same_bits(index, &b, index) {
                continue;
            }
            let words = [0, 1].map(|side| word(side, cell).filter(|&word| is_written(plan, ty, index, word)));
            if words != [None; 2] {
                self.within(has_names.then_some(Step::Name(&field.name)), |it| {
                    it.fields(field, records, words)
                })?;
            }
        }
        self.unknown_fields(ty, records, blocks)
    }

    fn fields(&mut self, field: &'a Field, records: Records<'_>, words: [Option<u64>; 2]) -> Walk {
        let (plan, lists) =
            (self.job.plan, || [0, 1].map(|side| records[side].list(words[side].unwrap_or(0))));
        match (field.count, field.message()) {
            (Count::Map, Some(entry)) => self.maps(entry, records, lists()),
            // A union with no member is not set.
            (Count::One, Some(ty)) if plan.message(ty).is_union() => {
                self.messages(ty, records, words.map(|word| word.map(|word| word as Block)))
            }
            (Count::One, None) if field.presence == Presence::Implicit => {
                let default = if let Kind::Number(number) = field.kind { number.default } else { 0 };
                self.values(field, records, words.map(|word| word.or(Some(default))))
            }
            (Count::One, _) => self.values(field, records, words),
            // A FlatBuffer has these sorted, and other formats need not.
            (Count::Many, Some(ty)) if plan.message(ty).key.is_some() => {
                let [a, b] = [0, 1].map(|side| {
                    let mut sorted = lists()[side].to_vec();
                    sorted.sort_by(|&one, &other| records[side].compare_keys(plan, ty, one, other));
                    sorted
                });
                self.lists(field, records, [&a, &b])
            }
            _ => self.lists(field, records, lists()),
        }
    }

    fn lists(&mut self, field: &'a Field, records: Records<'_>, [mut a, mut b]: [&[u64]; 2]) -> Walk {
        let mut start = 0;
        // An element that was added or removed must not make all later ones differ.
        if a.len() != b.len() {
            if self.found.is_none() {
                return Err(Stop::Enough);
            }
            while let ([first, a_rest @ ..], [second, b_rest @ ..]) = (a, b)
                && self.are_same(field, records, [*first, *second])?
            {
                (a, b, start) = (a_rest, b_rest, start + 1);
            }
            while let ([a_rest @ .., first], [b_rest @ .., second]) = (a, b)
                && self.are_same(field, records, [*first, *second])?
            {
                (a, b) = (a_rest, b_rest);
            }
        }
        (0..a.len().max(b.len())).try_for_each(|at| {
            let words = [a, b].map(|list| list.get(at).copied());
            self.within(Some(Step::Index(start + at)), |it| it.values(field, records, words))
        })
    }

    /// The entries are sorted by key.
    fn maps(&mut self, ty: usize, records: Records<'_>, mut entries: [&[u64]; 2]) -> Walk {
        let plan = self.job.plan;
        let (fields, cells) = (&plan.message(ty).fields, &plan.layout(ty).cells);
        let part = |side: usize, entry: u64, index: usize| {
            records[side].field(entry as Block, cells[index]).unwrap_or(0)
        };
        loop {
            let order = match (entries.map(<[u64]>::first), &fields[0].kind) {
                ([None, None], _) => return Ok(()),
                ([Some(_), None], _) => Ordering::Less,
                ([None, Some(_)], _) => Ordering::Greater,
                ([Some(&a), Some(&b)], kind @ Kind::Number(_)) => {
                    records[0].compare(plan, kind, part(0, a, 0), part(1, b, 0))
                }
                ([Some(&a), Some(&b)], _) => {
                    records[0].text(part(0, a, 0)).bytes().cmp(records[1].text(part(1, b, 0)).bytes())
                }
            };
            let (has_key, side) = ([order.is_le(), order.is_ge()], usize::from(order.is_gt()));
            let key = part(side, entries[side][0], 0);
            let words = [0, 1].map(|side| has_key[side].then(|| part(side, entries[side][0], 1)));
            entries = [0, 1].map(|side| &entries[side][has_key[side].into()..]);
            // The key is printed only for an entry that differs.
            match words {
                [Some(a), Some(b)] if self.are_same(&fields[1], records, [a, b])? => {}
                _ if self.found.is_none() => return Err(Stop::Enough),
                _ => {
                    let key = Value::of(plan, records[side], &fields[0].kind, key).to_string();
                    self.within(Some(Step::Key(key)), |it| it.values(&fields[1], records, words))?
                }
            }
        }
    }

    /// Compares the values of a singular field, or two elements of a repeated one.
    fn values(&mut self, field: &'a Field, records: Records<'_>, words: [Option<u64>; 2]) -> Walk {
        let [Some(a), Some(b)] = words else { return self.report_values(field, records, words) };
        let texts = || [records[0].text(a).bytes(), records[1].text(b).bytes()];
        let is_same = match field.kind {
            Kind::Number(number) => a == b || is_nan(number.scalar, a) && is_nan(number.scalar, b),
            Kind::Message { index, .. } => {
                let blocks = [a, b].map(|word| word as Block);
                let compare = |it: &mut Self| it.messages(index, records, blocks.map(Some));
                if !self.is_shown_whole(index, records, blocks) {
                    return compare(self);
                }
                self.quietly(compare)?
            }
            _ if texts()[0] == texts()[1] => true,
            Kind::Bytes(Content::Nested(root)) => self.contents(root, Format::FlatBuffers, texts())?,
            Kind::Bytes(Content::FlexBuffer) => {
                let [a, b] = texts().map(|bytes| self.flexbuffer(bytes));
                a.is_some() && a == b
            }
            Kind::String { .. } | Kind::Bytes(_) => false,
        };
        if is_same { Ok(()) } else { self.report_values(field, records, words) }
    }

    fn form(&self, ty: usize) -> Option<SpecialForm> {
        special_form(self.job.plan, ty, self.job.rules.style)
    }

    /// Whether JSON makes one string of its fields.
    fn is_atom(&self, ty: usize) -> bool {
        use WellKnown::{Duration, FieldMask, Timestamp};
        matches!(self.form(ty), Some(SpecialForm::WellKnown(Timestamp | Duration | FieldMask)))
    }

    /// Whether the fields of two messages would say less than the messages themselves.
    fn is_shown_whole(&self, ty: usize, records: Records<'_>, blocks: [Block; 2]) -> bool {
        let plan = self.job.plan;
        let [a, b] = [0, 1].map(|side| move || records[side].member(plan, ty, blocks[side]));
        match self.form(ty) {
            Some(SpecialForm::WellKnown(WellKnown::Value) | SpecialForm::Bare(Bare::Choice)) => {
                a().map(|(index, ..)| index) != b().map(|(index, ..)| index)
            }
            Some(SpecialForm::WellKnown(WellKnown::Any)) => {
                let url =
                    |side: usize| records[side].field(blocks[side], plan.layout(ty).cells[0]).unwrap_or(0);
                records[0].text(url(0)).bytes() != records[1].text(url(1)).bytes()
            }
            _ => self.is_atom(ty),
        }
    }

    /// Compares the messages inside bytes, and returns false if either is no message of its type.
    fn contents(&mut self, ty: usize, format: Format, bytes: [&[u8]; 2]) -> Result<bool, Stop> {
        if bytes[0] == bytes[1] {
            return Ok(true);
        }
        let (Job { rules, .. }, mut inner) = (self.job, [Record::default(), Record::default()]);
        if self.levels == 0 {
            return Err(self.failure(rules.limits.too_deep()));
        }
        for (record, bytes) in inner.iter_mut().zip(bytes) {
            let rules = &Rules { keep_unknown: rules.keep_unknown, ..rules.nested(self.levels, self.budget) };
            match record.decode(Job { ty, rules, ..self.job }, format, bytes) {
                Ok(()) => self.budget = self.budget.saturating_sub(record.size()),
                Err(error) if matches!(error.kind(), DepthLimit | SizeLimit | ExpansionLimit) => {
                    return Err(self.failure(error.unplaced()));
                }
                Err(_) => return Ok(false),
            }
        }
        self.messages(ty, [inner[0].view(), inner[1].view()], [Some(ROOT); 2]).map(|()| true)
    }

    /// What a FlexBuffer holds, as JSON.
    fn flexbuffer(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (limits, mut text) = (&self.job.rules.limits, Vec::new());
        let mut out = json::Writer::new(&mut text);
        flexbuffers::to_json(bytes, &mut out, JsonStyle::Plain, self.levels, &mut self.budget, limits)
            .ok()?;
        out.finish(limits).ok()?;
        Some(text)
    }

    fn unknown_fields(&mut self, ty: usize, records: Records<'_>, blocks: [Option<Block>; 2]) -> Walk {
        let cell = self.job.plan.layout(ty).unknown;
        let lists = [0, 1].map(|side| blocks[side].and_then(|block| records[side].field(block, cell)));
        if lists == [None; 2] {
            return Ok(());
        }
        // Only fields of the same number have an order that counts.
        let mut by_number = BTreeMap::<u32, [Vec<u8>; 2]>::new();
        for (side, record) in records.iter().enumerate() {
            for bytes in record.list(lists[side].unwrap_or(0)).iter().map(|&word| record.text(word).bytes()) {
                if bytes.first() == LOST.first() {
                    let cause =
                        "a FlatBuffer has a slot or a member that the schema lacks, which cannot be compared";
                    return Err(self.failure(Error::unknown(cause)));
                }
                let tag = Reader::new(bytes, 0..bytes.len() as u32).tag().unwrap_or(0);
                by_number.entry(tag >> 3).or_default()[side].extend(bytes);
            }
        }
        by_number.into_iter().filter(|(_, [a, b])| a != b).try_for_each(|(number, fields)| {
            let hex = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ");
            let shown = || fields.map(|bytes| (!bytes.is_empty()).then(|| format!("\"{}\"", hex(&bytes))));
            self.within(Some(Step::Unknown(number)), |it| it.report(shown))
        })
    }

    fn are_same(&mut self, field: &'a Field, records: Records<'_>, words: [u64; 2]) -> Result<bool, Stop> {
        self.quietly(|it| it.values(field, records, words.map(Some)))
    }

    /// Whether `compare` finds no difference. It reports none.
    fn quietly(&mut self, compare: impl FnOnce(&mut Self) -> Walk) -> Result<bool, Stop> {
        let found = self.found.take();
        let walked = compare(self);
        self.found = found;
        match walked {
            Err(Stop::Enough) => Ok(false),
            walked => walked.map(|()| true),
        }
    }

    fn within(&mut self, step: Option<Step<'a>>, compare: impl FnOnce(&mut Self) -> Walk) -> Walk {
        let len = self.path.len();
        self.path.extend(step);
        let walked = compare(self);
        self.path.truncate(len);
        walked
    }

    fn report_values(&mut self, field: &Field, records: Records<'_>, words: [Option<u64>; 2]) -> Walk {
        let job = self.job;
        self.report(|| [0, 1].map(|side| Some(show(&job, field, records[side], words[side]?))))
    }

    fn report(&mut self, values: impl FnOnce() -> [Option<String>; 2]) -> Walk {
        let found = self.found.as_mut().ok_or(Stop::Enough)?;
        let [a, b] = values();
        found(Difference { path: spell(&self.path), a, b }).continue_value().ok_or(Stop::Enough)
    }

    fn failure(&self, error: Error) -> Stop {
        Stop::Failed(if self.path.is_empty() { error } else { error.in_field(&spell(&self.path)) })
    }
}

fn spell(path: &[Step<'_>]) -> String {
    path.iter().fold(String::new(), |mut text, step| {
        let dot = if text.is_empty() { "" } else { "." };
        let written = match step {
            Step::Name(name) => write!(text, "{dot}{name}"),
            Step::Unknown(number) => write!(text, "{dot}{number}"),
            Step::Index(index) => write!(text, "[{index}]"),
            Step::Key(key) => write!(text, "[{key}]"),
        };
        written.expect("a string takes any text");
        text
    })
}

/// A value that has no JSON form, such as a string that is not UTF-8, is described in a string.
fn show(job: &Job<'_>, field: &Field, record: View<'_>, word: u64) -> String {
    let json = write::element(job, &record, field, word).ok().and_then(|json| String::from_utf8(json).ok());
    json.unwrap_or_else(|| {
        let description = Value::of(job.plan, record, &field.kind, word).to_string();
        String::from_utf8_lossy(&quoted("", &description, "")).into()
    })
}

fn is_nan(scalar: Scalar, word: u64) -> bool {
    match scalar {
        Scalar::F32 => f32::from_bits(word as u32).is_nan(),
        Scalar::F64 => f64::from_bits(word).is_nan(),
        _ => false,
    }
}
