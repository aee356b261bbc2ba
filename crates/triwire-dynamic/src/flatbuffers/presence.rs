//! Which fields a table of the engine must store, and which it may store together.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::flatbuffers::{
    FieldSchema, Table, TableSchema, Verifier, check_oneofs, check_overflow,
};
use triwire_schema::mapping::{Field, Form, Place, Presence};

use crate::plan::Plan;

/// The rules of one type, for the reader and for the verifier.
#[derive(Default)]
pub struct PresenceRules {
    ty: usize,
    /// The positions of the fields that are required or in a oneof.
    fields: Vec<usize>,
    pub has_required: bool,
    has_overflow: bool,
    /// The presence bits of the required fields, and those of the members of each oneof.
    required: u64,
    oneofs: Vec<u64>,
    /// Whether some rule does not show in those bits.
    needs_check: bool,
}

impl PresenceRules {
    pub fn new(plan: &Plan, ty: usize) -> Self {
        let message = plan.message(ty);
        let mut rules = Self { ty, oneofs: vec![0; message.oneofs.len()], ..Self::default() };
        for (index, (field, cell)) in plan.fields(ty).enumerate() {
            rules.has_overflow |= field.place == Place::Overflow;
            if let Some(oneof) = field.oneof {
                rules.oneofs[oneof] |= cell.quick_bit;
            } else if missing(plan, ty, field).is_some() {
                (rules.has_required, rules.required) = (true, rules.required | cell.quick_bit);
            } else {
                continue;
            }
            rules.fields.push(index);
            rules.needs_check |= cell.quick_bit == 0 || plan.union(field).is_some();
        }
        rules.needs_check |= rules.has_overflow;
        rules
    }

    /// Whether a table is sure to pass [`PresenceRules::check`], given the presence bits of its stored fields.
    #[inline(always)]
    pub fn are_met_by(&self, stored: u64) -> bool {
        let has_one_at_most = |members: u64| members & members.wrapping_sub(1) == 0;
        !self.needs_check
            && !stored & self.required == 0
            && self.oneofs.iter().all(|members| has_one_at_most(stored & members))
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    #[inline(never)]
    pub fn check(&self, plan: &Plan, verifier: &mut Verifier<'_>, table: &Table<'_>) -> Result<()> {
        let schema = &PlannedTable { plan, rules: self };
        if self.has_overflow {
            check_overflow(schema, verifier, table)?;
        } else {
            check_oneofs(schema, &verifier.reader, table)?;
        }
        for field in self.fields.iter().map(|&index| &plan.message(self.ty).fields[index]) {
            let (Place::Slot(slot), Some(lacking)) = (field.place, missing(plan, self.ty, field)) else {
                continue;
            };
            // A union whose tag is NONE is absent, even if it has a value.
            let is_none = match plan.union(field).filter(|_| !field.is_repeated()) {
                Some((_, tag)) => verifier.reader.union_tag(tag, table.field(usize::from(slot) - 1))? == 0,
                None => false,
            };
            if is_none || table.field(slot.into()).is_none() {
                let error = Error::missing(&lacking.name).at(table.at);
                return Err(if field.presence == Presence::Required {
                    error
                } else {
                    error.in_field(&field.name)
                });
            }
        }
        Ok(())
    }
}

/// The required field that is missing if a table of type `ty` does not store `field`. The absent value of a map's
/// entry stands for an empty message, which lacks any required field that its type has.
fn missing<'p>(plan: &'p Plan, ty: usize, field: &'p Field) -> Option<&'p Field> {
    let is_required = |field: &&Field| field.presence == Presence::Required;
    match field.message() {
        Some(value) if plan.message(ty).form == Form::MapEntry => {
            plan.message(value).fields.iter().find(is_required)
        }
        _ => Some(field).filter(is_required),
    }
}

struct PlannedTable<'a> {
    plan: &'a Plan,
    rules: &'a PresenceRules,
}

fn describe(field: &Field) -> FieldSchema<'_> {
    FieldSchema {
        name: &field.name,
        number: field.number.unwrap_or(0),
        slot: if let Place::Slot(slot) = field.place { Some(slot) } else { None },
        oneof: field.oneof,
        is_required: field.presence == Presence::Required,
    }
}

impl TableSchema for PlannedTable<'_> {
    fn fields(&self) -> impl Iterator<Item = FieldSchema<'_>> {
        self.rules.fields.iter().map(|&index| describe(&self.plan.message(self.rules.ty).fields[index]))
    }

    fn by_number(&self, number: u32) -> Option<FieldSchema<'_>> {
        self.plan.numbered(self.rules.ty, number).map(|(field, _)| describe(field))
    }

    fn is_undeclared(&self, field: &FieldSchema<'_>, number: i32) -> bool {
        let found = self.plan.numbered(self.rules.ty, field.number);
        found.is_some_and(|(field, _)| self.plan.is_undeclared(field, number as u64))
    }

    fn oneof_name(&self, oneof: usize) -> Option<&str> {
        Some(&self.plan.message(self.rules.ty).oneofs[oneof].name)
    }
}
