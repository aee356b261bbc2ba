//! Whether the gRPC calls of programs that were built from the old schema still work.

use std::collections::{HashMap, HashSet};

use super::findings::Findings;
use super::version::{Call, Site};
use super::walk::Walk;
use super::{Change, Format, Pair};
use crate::Error;

impl<'a> Change<'a> {
    /// Each method of the old schema, with the one that has its name now. The services of a file that is
    /// no longer imported are left out: they were never this schema's own.
    fn calls(self) -> impl Iterator<Item = (&'a Call, Option<&'a Call>)> {
        let new: HashMap<_, _> = self.new.calls.iter().map(|call| (&call.site.name, call)).collect();
        let is_served =
            move |call: &Call| call.import.as_ref().is_none_or(|file| self.new.files.contains(file));
        let all = self.old.calls.iter().map(move |call| (call, new.get(&call.site.name).copied()));
        all.filter(move |(old, new)| new.is_some() || is_served(old))
    }

    pub(super) fn has_calls(self) -> bool {
        self.calls().next().is_some()
    }

    /// The requests and the responses of the methods that both have.
    pub(super) fn messages_of_calls(self) -> Vec<[Pair; 2]> {
        let pairs = |old: &Call, new: &Call| [0, 1].map(|at| Pair { old: old.types[at], new: new.types[at] });
        self.calls().filter_map(|(old, new)| Some(pairs(old, new?))).collect()
    }

    pub(super) fn check_calls(self, findings: &mut Findings) -> Result<(), Error> {
        for (old, new) in self.calls() {
            for reason in self.differences(old, new) {
                findings.add(new.unwrap_or(old).site.clone(), Some(Format::Grpc), reason);
            }
        }
        let messages = self.messages_of_calls();
        if self.old.mapping.own_format == self.new.mapping.own_format {
            Walk::new(self, Format::Grpc, findings).run(messages.as_flattened(), &[])?;
            self.check_responses(messages.iter().map(|[_, response]| *response), findings)?;
        }
        Ok(())
    }

    fn differences(self, old: &Call, new: Option<&Call>) -> Vec<String> {
        let Some(new) = new else {
            return vec![format!("no method has the path {} now, so calls fail as UNIMPLEMENTED", old.path)];
        };
        let formats = [self.old, self.new].map(|version| version.mapping.own_format);
        if formats[0] != formats[1] {
            return vec![format!("calls were in {:?}, and would be read as {:?}", formats[0], formats[1])];
        }
        let path = old.cpp_path.iter().zip(&new.cpp_path).find(|(old, new)| old != new).map(|(old, new)| {
            format!(
                "its path {old} became {new} in flatc's C++, which takes it from the file's last namespace"
            )
        });
        let streams = ["request", "response"]
            .into_iter()
            .enumerate()
            .filter(|&(at, _)| old.streams[at] != new.streams[at]);
        let streams = streams.map(|(at, part)| match new.streams[at] {
            true => format!("its {part} became a stream"),
            false => format!("its {part} is no longer a stream"),
        });
        path.into_iter().chain(streams).collect()
    }

    /// A response goes against the direction of stored data: a new server writes it for an old client.
    fn check_responses(
        self,
        responses: impl Iterator<Item = Pair>,
        findings: &mut Findings,
    ) -> Result<(), Error> {
        let swapped: Vec<_> = responses.map(|Pair { old, new }| Pair { old: new, new: old }).collect();
        let mut backward = Findings::default();
        let mut walk = Walk::new(Self { old: self.new, new: self.old, ..self }, Format::Grpc, &mut backward);
        walk.reader_is_older = true;
        walk.run(&swapped, &[])?;
        let known: HashSet<_> = findings.names_that_break(Format::Grpc).cloned().collect();
        for found in
            backward.sorted().into_iter().filter(|it| !it.breaks.is_empty() && !known.contains(&it.name))
        {
            let reason = format!(
                "an old client cannot read every new response; going from new to old, {}",
                found.reason
            );
            findings.add(Site { location: found.location, name: found.name }, Some(Format::Grpc), reason);
        }
        Ok(())
    }
}
