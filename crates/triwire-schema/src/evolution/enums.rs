//! Whether the stored values of an enum keep their meaning.

use super::Version;
use super::fields::UNLESS_RENAMED;
use super::walk::Walk;

/// The word of the new enum that means what `word` does in the old one: that of its name, or else
/// the same word, unless another value has moved there. Each enum is a position in its version.
pub fn enum_counterpart(old: (&Version, usize), new: (&Version, usize), word: u64) -> Option<u64> {
    let (from, to) = (&old.0.enums[old.1], &new.0.enums[new.1]);
    let single = |word: u64| match from.name_of.get(&word) {
        None => Some(word),
        Some(name) => to.word_of.get(name).copied().or_else(|| {
            let earlier_word = to.name_of.get(&word).and_then(|name| from.word_of.get(name));
            earlier_word.is_none_or(|&earlier| earlier == word).then_some(word)
        }),
    };
    if !old.0.mapping.enums[old.1].bit_flags {
        return single(word);
    }
    let mut flags = (0..64).map(|bit| word & 1 << bit).filter(|&flag| flag != 0);
    flags.try_fold(0, |all, flag| Some(all | single(flag)?))
}

impl Walk<'_> {
    pub(super) fn enumeration(&mut self, old: usize, new: usize) {
        let values = self.old.mapping.enums[old].values.len() + self.new.mapping.enums[new].values.len();
        if !self.seen_enums.insert((self.encoding, old, new)) || !self.can_afford(values) {
            return;
        }
        match self.stores_names(old) {
            true => self.enum_names(old, new),
            false => self.enum_numbers(old, new),
        }
    }

    fn enum_names(&mut self, old: usize, new: usize) {
        let (from, to) = (&self.old.mapping.enums[old], &self.new.enums[new]);
        if from.bit_flags && !self.new.mapping.enums[new].bit_flags {
            let reason = "it no longer has bit flags, so several names in one string fail to read";
            self.breaks(self.new.enum_site(new), reason);
        }
        let fate = if self.change.ignore_unknown { "lose the value" } else { "fail to read" };
        for value in &from.values {
            let (name, word) = (&value.declared.name, &value.word);
            // Only the first name of a number is ever printed.
            if self.old.enums[old].name_of[word] == *name && !to.word_of.contains_key(name) {
                let reason = format_args!("the name is gone, so records that have it {fate}");
                self.breaks(self.old.value_site(old, value), reason);
            }
        }
    }

    fn enum_numbers(&mut self, old: usize, new: usize) {
        let (from, to) = (&self.old.enums[old], &self.new.enums[new]);
        let fate = |word| match to.name_of.get(word) {
            Some(name) => format!("stored values would be read as `{name}`"),
            None => "stored values would be unknown".into(),
        };
        for value in &self.new.mapping.enums[new].values {
            let (name, word) = (&value.declared.name, &value.word);
            let (site, number) = (self.new.value_site(new, value), *word as i64);
            if let Some(earlier) = from.word_of.get(name).filter(|&earlier| earlier != word) {
                self.breaks(site, format_args!("{} became {number}: {}", *earlier as i64, fate(earlier)));
            } else if let Some(earlier) = from
                .name_of
                .get(word)
                .filter(|earlier| !to.word_of.contains_key(*earlier) && !from.word_of.contains_key(name))
            {
                self.note(site, format_args!("{number} was `{earlier}`: {UNLESS_RENAMED}"));
            } else if from.reserved.contains(number) {
                self.note(
                    site,
                    format_args!("{number} was reserved, so older data may mean another value by it"),
                );
            }
        }
        for value in &self.old.mapping.enums[old].values {
            let (name, word) = (&value.declared.name, &value.word);
            if to.word_of.contains_key(name) {
                continue;
            }
            let (site, is_unknown) = (self.old.value_site(old, value), !to.name_of.contains_key(word));
            let is_taken = enum_counterpart((self.old, old), (self.new, new), *word).is_none();
            if is_taken || is_unknown && self.new.mapping.enums[new].closed && !self.reader_is_older {
                self.breaks(site, format_args!("it is gone: {}", fate(word)));
            } else if is_unknown && !to.reserved.contains(*word as i64) {
                let reason = "stays in stored data, so no other value may take it";
                self.note(site, format_args!("it is gone, but its number {} {reason}", *word as i64));
            }
        }
    }
}
