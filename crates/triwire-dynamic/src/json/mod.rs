//! JSON in its three styles, to and from a record.

pub mod declared;
pub mod options;
pub mod read;
pub mod write;

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::json;
use triwire::internal::json::Fragment;
use triwire::internal::rules::json::any::unknown_type;
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::{Bare, Field, Kind, Scalar, Style, WellKnown};

use crate::plan::Plan;

/// `text` as a JSON string, between `before` and `after`.
pub fn quoted(before: &str, text: &str, after: &str) -> Vec<u8> {
    let mut bytes = before.as_bytes().to_vec();
    let mut writer = json::Writer::new(&mut bytes);
    writer.value().string(Baseline, text.into());
    writer.finish(&Limits::new()).expect("a schema is far smaller than the largest message");
    bytes.extend(after.as_bytes());
    bytes
}

/// `,"name":`, if it is short enough.
fn key_fragment(name: &str) -> Option<Fragment> {
    Fragment::new(&quoted(",", name, ":"))
}

/// A form other than an object of the message's fields.
#[derive(Clone, Copy, PartialEq)]
pub enum SpecialForm {
    WellKnown(WellKnown),
    Bare(Bare),
}

pub fn special_form(plan: &Plan, ty: usize, style: Style) -> Option<SpecialForm> {
    let message = plan.message(ty);
    let bare = message.bare.filter(|_| style == Style::Plain).map(SpecialForm::Bare);
    message.well_known.filter(|_| style != Style::Flatc).map(SpecialForm::WellKnown).or(bare)
}

/// Whether `null` is a value of the field, and not its absence.
fn holds_null(plan: &Plan, field: &Field, style: Style) -> bool {
    match field.kind {
        Kind::Number(number) => {
            style != Style::Flatc && number.enumeration.is_some_and(|index| plan.mapping.enums[index].is_null)
        }
        Kind::Message { index, .. } => {
            special_form(plan, index, style) == Some(SpecialForm::WellKnown(WellKnown::Value))
        }
        _ => false,
    }
}

/// The type of the keys of a map, unless they are strings.
fn key_scalar(plan: &Plan, entry_type: usize) -> Option<Scalar> {
    if let Kind::Number(number) = plan.message(entry_type).fields[0].kind {
        Some(number.scalar)
    } else {
        None
    }
}

/// The type that the URL of an `Any` names.
fn any_type(plan: &Plan, url: &[u8]) -> Result<usize> {
    plan.type_of_url(url).ok_or_else(|| unknown_type(url))
}
