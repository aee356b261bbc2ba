//! Finds the name that was meant. Only errors come here.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The name among `names` that `wrong` is most likely a misspelling of.
pub fn closest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_of(wrong.as_bytes(), &mut names.into_iter())
}

/// The end of a message about a misspelt name.
pub fn suggest<'a>(wrong: &[u8], mut names: impl Iterator<Item = &'a str>) -> String {
    closest_of(wrong, &mut names).map_or(String::new(), |name| format!("; did you mean \"{name}\"?"))
}

#[cold]
fn closest_of<'a>(wrong: &[u8], names: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    // The distance takes quadratic time, and nobody misspells a name this long.
    if wrong.len() > 200 {
        return None;
    }
    let most = wrong.len().div_ceil(4).min(3);
    let names = names.filter(|name| name.len().abs_diff(wrong.len()) <= most);
    let scored = names.map(|name| (distance(wrong, name.as_bytes()), name));
    scored.min().filter(|&(distance, _)| distance <= most && distance < wrong.len()).map(|(_, name)| name)
}

/// How many insertions, deletions, changes and swaps of neighbours make one of the other, whatever the case.
fn distance(one: &[u8], other: &[u8]) -> usize {
    let same = |i: usize, j: usize| one[i].eq_ignore_ascii_case(&other[j]);
    let mut row: Vec<_> = (0..=other.len()).collect();
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 0..one.len() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i + 1;
        for j in 0..other.len() {
            row[j + 1] = (above[j] + usize::from(!same(i, j))).min(above[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
        }
    }
    row[other.len()]
}
