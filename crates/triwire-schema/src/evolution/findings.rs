//! What the check has found, with each thing said once.

use std::collections::{HashMap, HashSet};

use super::version::Site;
use super::{Format, Location};

#[derive(Debug)]
pub struct Finding {
    /// A place in the new schema, or in the old one for something that was removed.
    pub location: Location,
    /// The full name of a type, a field, an enum value or a method, or the name of a file.
    pub name: String,
    /// The formats that break. It is empty for a hazard that breaks nothing yet.
    pub breaks: Vec<Format>,
    pub reason: String,
}

#[derive(Default)]
pub(super) struct Findings {
    list: Vec<Finding>,
    positions: HashMap<(Site, String), usize>,
    broken: HashSet<(Site, Format)>,
}

impl Findings {
    /// Formats that break for the same reason share a finding.
    pub fn add(&mut self, site: Site, breaks: Option<Format>, reason: String) {
        self.broken.extend(breaks.map(|format| (site.clone(), format)));
        let position = *self.positions.entry((site, reason)).or_insert_with_key(|(site, reason)| {
            let Site { location, name } = site.clone();
            self.list.push(Finding { location, name, breaks: Vec::new(), reason: reason.clone() });
            self.list.len() - 1
        });
        let formats = &mut self.list[position].breaks;
        formats.extend(breaks.filter(|format| !formats.contains(format)));
    }

    pub fn is_broken(&self, site: &Site, format: Format) -> bool {
        self.broken.contains(&(site.clone(), format))
    }

    pub fn names_that_break(&self, format: Format) -> impl Iterator<Item = &String> {
        self.list.iter().filter(move |it| it.breaks.contains(&format)).map(|it| &it.name)
    }

    pub fn sorted(mut self) -> Vec<Finding> {
        self.list.sort_by_cached_key(|it| (it.location.clone(), it.name.clone(), it.breaks.is_empty()));
        self.list
    }
}
