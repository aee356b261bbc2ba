//! The walkers behind `triwire inspect`.

use crate::case::{Case, is_limit};
use crate::support::*;
use crate::walkers::{Map, Specimen, WireFormat, recognise};

/// Takes the message in every format, with its schema and without.
pub fn anatomy(data: &[u8]) -> bool {
    let Some(Case { from, subject, input, .. }) = Case::new(data, &Wire::ALL, &Wire::ALL) else {
        return false;
    };
    let known = Specimen::new(&input, Some(&subject.ty), subject.options_for(from));
    for specimen in [known, Specimen { ty: None, ..known }] {
        recognise(specimen, None);
        WireFormat::guessed().for_each(|encoding| check(specimen, encoding));
    }
    let is_valid = subject.convert(from, &input, from).is_ok();
    if is_valid {
        let damage = Map::new(known, WireFormat::of(from.format()).unwrap(), 0, None).damage;
        assert!(damage.as_ref().is_none_or(is_limit), "a valid message has {damage:?}");
    }
    is_valid
}

fn check(specimen: Specimen<'_>, encoding: WireFormat) {
    let (map, len) = (Map::new(specimen, encoding, usize::MAX, None), specimen.bytes.len());
    if map.rows.is_empty() && map.damage.as_ref().is_some_and(is_limit) {
        return;
    }
    let end = map.rows.iter().try_fold(0, |end, row| (row.range.start == end).then_some(row.range.end));
    assert_eq!(end, Some(len), "{encoding:?}");
    assert_eq!(map.shares.iter().map(|share| share.bytes).sum::<u64>(), len as u64, "{encoding:?}");
    let summary = Map::new(specimen, encoding, 5, None).rows;
    assert!(summary.len() <= 20 && summary.is_sorted_by(|one, next| one.range.end <= next.range.start));
}
