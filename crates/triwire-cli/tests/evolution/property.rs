//! Whatever the edits, a format that is called safe reads every record as it was meant.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use triwire_dynamic::{Error, Message, Value};
use triwire_schema::mapping::Style;

use crate::invented::{Field, Invented, Member, Type};
use crate::{FORMATS, Subject};

/// Each value that is not zero or empty, under a path of ids. A singular field is a list of one.
type Facts = BTreeMap<String, String>;

/// Reads a record for what both versions can tell of it.
struct Witness<'a> {
    schema: &'a Invented,
    other: &'a Invented,
    /// Whether `schema` is the new version.
    is_new: bool,
    facts: Facts,
}

impl Witness<'_> {
    fn facts(schema: &Invented, other: &Invented, is_new: bool, message: &Message) -> Facts {
        let mut witness = Witness { schema, other, is_new, facts: Facts::new() };
        witness.message(0, "", &|name| message.get(name));
        witness.facts
    }

    fn message<'v>(
        &mut self,
        owner: usize,
        path: &str,
        get: &dyn Fn(&str) -> Result<Option<Value<'v>>, Error>,
    ) {
        for field in &self.schema.types[owner] {
            let twin = self.other.types[owner].iter().find(|it| it.member.id == field.member.id);
            let values = match get(&field.member.name()).unwrap() {
                Some(Value::List(list)) => list.iter().collect(),
                Some(Value::Bytes(bytes))
                    if twin.is_some_and(|twin| matches!(twin.ty, Type::Number(_) | Type::Enum)) =>
                {
                    bytes.iter().map(|&byte| byte.into()).collect()
                }
                value => Vec::from_iter(value),
            };
            for (position, mut value) in values.into_iter().enumerate() {
                let path = format!("{path}/{}[{position}]", field.member.id);
                if let (true, Value::Message(entry)) = (self.schema.is_map(owner, field), value) {
                    self.facts
                        .extend(twin.map(|_| (format!("{path}/key"), format!("{:?}", entry.get("key")))));
                    value = entry.get("value").unwrap().unwrap();
                }
                match twin {
                    Some(twin) => self.value(field, twin, path, value),
                    // A new field may read as its default, and as nothing else.
                    None if self.is_new && !is_default(value) => {
                        drop(self.facts.insert(path, format!("{value:?}")))
                    }
                    None => {}
                }
            }
        }
    }

    fn value(&mut self, field: &Field, twin: &Field, path: String, value: Value<'_>) {
        let fact = match (value, field.ty, twin.ty) {
            (_, Type::Message(_), Type::Bytes) | (_, Type::Bytes, Type::Message(_)) => return,
            (Value::Message(message), Type::Message(owner), _) => {
                self.message(owner, &path, &|name| message.get(name));
                "a message".into()
            }
            (Value::Enum(number, _), _, Type::Enum) => {
                let value = self.schema.values.iter().find(|value| i128::from(value.number) == number);
                let is_kept = |id| self.other.values.iter().any(|value| value.id == id);
                match value.filter(|value| is_kept(value.id)) {
                    Some(value) if number != 0 || self.other.values[0].id != value.id => {
                        format!("value {}", value.id)
                    }
                    _ => number.to_string(),
                }
            }
            (Value::Enum(number, _), ..) => number.to_string(),
            (Value::Bool(value), ..) => u8::from(value).to_string(),
            (Value::Int(value), ..) => value.to_string(),
            (Value::UInt(value), ..) => value.to_string(),
            (Value::Float(value), ..) => value.to_string(),
            (Value::String(text), ..) => text.as_bytes().escape_ascii().to_string(),
            (Value::Bytes(bytes), ..) => bytes.escape_ascii().to_string(),
            _ => unreachable!("{value:?}"),
        };
        if !matches!(&*fact, "0" | "") {
            self.facts.insert(path, fact);
        }
    }
}

/// The defaults that are invented are 0 and 1, and no stored number but 1 itself passes for either.
fn is_default(value: Value<'_>) -> bool {
    matches!(
        value,
        Value::Bool(false)
            | Value::Int(0 | 1)
            | Value::UInt(0 | 1)
            | Value::Float(0.0 | 1.0)
            | Value::Enum(0, _)
            | Value::String("")
            | Value::Bytes([])
    )
}

/// Whether the two texts cannot tell what was done. A field that takes the place of a removed one
/// looks renamed, and one that is renamed and moved looks removed. The fields of two different types
/// have no ids in common, so a field that goes from one to the other is left out too.
fn is_ambiguous(old: &Invented, new: &Invented) -> bool {
    let fields = old.types.iter().zip(&new.types);
    let members =
        fields.map(|(old, new)| [old, new].map(|it| it.iter().map(|it| it.member.clone()).collect()));
    let is_retargeted = old.types.iter().flatten().any(|field| {
        let twin = new.types.iter().flatten().find(|it| it.member.id == field.member.id);
        matches!((field.ty, twin.map(|it| it.ty)), (Type::Message(from), Some(Type::Message(to))) if from != to)
    });
    is_retargeted
        || members.chain([[old.values.clone(), new.values.clone()]]).any(|[old, new]: [Vec<_>; 2]| {
            let ids = |members: &[Member]| members.iter().map(|it| it.id).collect::<HashSet<_>>();
            let is_replaced = !ids(&old).is_subset(&ids(&new)) && !ids(&new).is_subset(&ids(&old));
            let moves =
                |at: usize| old.get(at).is_none_or(|it| (it.id, it.number) != (new[at].id, new[at].number));
            is_replaced || (0..new.len()).any(|at| new[at].is_renamed && moves(at))
        })
}

#[test]
fn what_is_called_safe_is_never_misread() {
    let factor = std::env::var("TRIWIRE_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    // For each format: the safe verdicts, the breaks, and the breaks that a record has shown.
    let (mut safe, mut broken, mut shown) = ([0; 3], [0; 3], [0; 3]);
    for seed in 0..1500 * factor {
        let random = &mut Rng::with_seed(seed);
        let before = Invented::new(random);
        let mut after = before.clone();
        (0..random.u8(1..4)).for_each(|_| after.edit(random));
        let old = Subject::new(before.text()).unwrap();
        // An edit may leave an enum without its zero, or two fields with one number.
        let (Ok(new), false) = (Subject::new(after.text()), is_ambiguous(&before, &after)) else { continue };
        let style = [Style::Proto, Style::Flatc, Style::Plain][random.usize(..3)];
        let (report, records) = (old.check(&new, style), [(); 8].map(|()| before.record(0, 0, random)));
        for (at, (verdict, format)) in FORMATS.into_iter().enumerate() {
            let misread = records.iter().find_map(|record| {
                let stored = old.store(record, (format, style)).unwrap();
                let meant =
                    Witness::facts(&before, &after, false, &old.read((format, style), &stored).unwrap());
                let read =
                    new.read((format, style), &stored).map(|it| Witness::facts(&after, &before, true, &it));
                (read.as_ref().ok() != Some(&meant))
                    .then(|| format!("{record}\nmeans {meant:?}\nreads {read:?}"))
            });
            match (report.breaks(verdict), misread) {
                (false, None) => safe[at] += 1,
                (false, Some(misread)) => {
                    panic!("{format:?}, {style:?}\n{}\n{}\n{misread}", old.text, new.text)
                }
                (true, misread) => {
                    (broken[at], shown[at]) = (broken[at] + 1, shown[at] + u64::from(misread.is_some()))
                }
            }
        }
    }
    // Neither calling everything broken nor a blind witness may pass.
    let is_telling = |at: usize| safe[at] > 300 * factor && 2 * shown[at] > broken[at];
    assert!((0..3).all(is_telling), "safe {safe:?}, broken {broken:?}, shown {shown:?}");
}
