//! Options. The standard ones become text, since they bear on what a schema means.

use std::ops::Range;

use super::{Printer, invalid, quoted};
use crate::diagnostic::Result;
use crate::proto::Target;
use crate::proto::numbers::options::UNINTERPRETED;
use crate::proto::options::standard::{Kind, OPTIONS, Spec};
use crate::proto::wire::Record;

impl Printer<'_> {
    /// Keeps the options in `field` for the declaration at `name`, and returns the standard ones.
    pub(super) fn options(
        &mut self,
        it: &Record,
        field: u32,
        target: Target,
        name: Range<usize>,
    ) -> Result<Vec<String>> {
        if it.string(field).is_some() {
            self.out.options.push((target, name, it.strings(field).flatten().copied().collect()));
        }
        standard_options(it, field, target)
    }

    pub(super) fn option_statements(
        &mut self,
        it: &Record,
        field: u32,
        target: Target,
        name: Range<usize>,
    ) -> Result<()> {
        for option in self.options(it, field, target, name)? {
            self.line(&format!("option {option};"));
        }
        Ok(())
    }

    pub(super) fn option_list(&mut self, options: &[String]) {
        if !options.is_empty() {
            self.put(&format!(" [{}]", options.join(", ")));
        }
    }
}

/// Each as `name = value`.
pub fn standard_options(it: &Record, field: u32, target: Target) -> Result<Vec<String>> {
    let options = it.message(field)?;
    if options.has(UNINTERPRETED) {
        return Err(
            invalid("it has options that were never interpreted").help("make the set with protoc or buf")
        );
    }
    let mut texts = Vec::new();
    for spec in OPTIONS.iter().filter(|spec| spec.targets.contains(&target)) {
        // An enum value that a later protoc knows is passed over, unless it could change the encoding.
        let kept = values(&options, spec)?.into_iter().filter(|it| it.is_known || spec.name == "features");
        texts.extend(kept.map(|value| format!("{} = {}", spec.name, value.text)));
    }
    Ok(texts)
}

struct Value {
    text: String,
    /// Every enum value in it has a name.
    is_known: bool,
}

fn values(record: &Record, spec: &Spec) -> Result<Vec<Value>> {
    let known = |text| Value { text, is_known: true };
    let varints = record.varints(spec.number);
    let mut values: Vec<_> = match spec.kind {
        Kind::Bool => varints.map(|value| known((value != 0).to_string())).collect(),
        Kind::Int32 => varints.map(|value| known((value as i32).to_string())).collect(),
        Kind::Text => record.strings(spec.number).map(quoted).map(known).collect(),
        Kind::Choice(choices) => {
            let named = |number: i32| match choices.iter().find(|it| it.1 == number) {
                Some(choice) => known(choice.0.to_owned()),
                None => Value { text: number.to_string(), is_known: false },
            };
            record.integers(spec.number)?.into_iter().map(named).collect()
        }
        Kind::Fields(specs) if spec.repeated => {
            record.messages(spec.number).map(|it| aggregate(&it?, specs)).collect::<Result<_>>()?
        }
        Kind::Fields(specs) if record.string(spec.number).is_some() => {
            vec![aggregate(&record.message(spec.number)?, specs)?]
        }
        Kind::Fields(_) | Kind::FieldValue => Vec::new(),
    };
    if !spec.repeated {
        values.drain(..values.len().saturating_sub(1));
    }
    Ok(values)
}

fn aggregate(record: &Record, specs: &[Spec]) -> Result<Value> {
    let mut whole = Value { text: "{ ".to_owned(), is_known: true };
    for spec in specs {
        for value in values(record, spec)? {
            whole.text.extend([spec.name, ": ", &value.text, " "]);
            whole.is_known &= value.is_known;
        }
    }
    whole.text.push('}');
    Ok(whole)
}
