//! Whether the gRPC calls of programs that were built from the old schema still work.

use std::collections::{HashMap, HashSet};

use super::findings::Findings;
use super::version::Site;
use super::walk::Walk;
use super::{Change, Format, Pair, Version};
use crate::Error;
use crate::mapping::{Method, Peer, Service};

/// A method, with the service and the version that it belongs to.
#[derive(Clone, Copy)]
struct Call<'a> {
    version: &'a Version,
    service: &'a Service,
    method: &'a Method,
}

impl<'a> Call<'a> {
    fn all(version: &'a Version) -> impl Iterator<Item = Self> {
        let services = version.mapping.services.iter();
        services.flat_map(move |service| {
            service.methods.iter().map(move |method| Self { version, service, method })
        })
    }

    fn name(self) -> String {
        format!("{}.{}", self.service.full_name, self.method.declared.name)
    }

    fn site(self) -> Site {
        self.version.site(&self.method.declared, self.name())
    }

    /// The path that flatc's C++ calls, which is known only from the text of a `.fbs`. The paths of Go and
    /// Java need no check, since they follow from the declared one.
    fn cpp_path(self) -> Option<String> {
        self.service.last_namespace.as_ref().map(|_| self.service.path(Peer::Cpp, self.method))
    }
}

impl<'a> Change<'a> {
    /// Each method of the old schema, with the one that has its name now. The services of a file that is
    /// no longer imported are left out: they were never this schema's own.
    fn calls(self) -> impl Iterator<Item = (Call<'a>, Option<Call<'a>>)> {
        let new: HashMap<_, _> = Call::all(self.new).map(|call| (call.name(), call)).collect();
        let is_served = move |call: &Call| {
            let file = &self.old.mapping.files[call.service.scope.file];
            file.is_input || self.new.files.contains(&file.name)
        };
        let all = Call::all(self.old).map(move |call| (call, new.get(&call.name()).copied()));
        all.filter(move |(old, new)| new.is_some() || is_served(old))
    }

    pub(super) fn has_calls(self) -> bool {
        self.calls().next().is_some()
    }

    /// The requests and the responses of the methods that both have.
    pub(super) fn messages_of_calls(self) -> Vec<[Pair; 2]> {
        let pairs = |old: &Method, new: &Method| {
            [Pair { old: old.request, new: new.request }, Pair { old: old.response, new: new.response }]
        };
        self.calls().filter_map(|(old, new)| Some(pairs(old.method, new?.method))).collect()
    }

    pub(super) fn check_calls(self, findings: &mut Findings) -> Result<(), Error> {
        for (old, new) in self.calls() {
            for reason in self.differences(old, new) {
                findings.add(new.unwrap_or(old).site(), Some(Format::Grpc), reason);
            }
        }
        let messages = self.messages_of_calls();
        if self.old.mapping.own_format == self.new.mapping.own_format {
            Walk::new(self, Format::Grpc, findings).run(messages.as_flattened(), &[])?;
            self.check_responses(messages.iter().map(|[_, response]| *response), findings)?;
        }
        Ok(())
    }

    fn differences(self, old: Call, new: Option<Call>) -> Vec<String> {
        let Some(new) = new else {
            let path = old.service.path(Peer::Declared, old.method);
            return vec![format!("no method has the path {path} now, so calls fail as UNIMPLEMENTED")];
        };
        let formats = [self.old, self.new].map(|version| version.mapping.own_format);
        if formats[0] != formats[1] {
            return vec![format!("calls were in {:?}, and would be read as {:?}", formats[0], formats[1])];
        }
        let path = old.cpp_path().zip(new.cpp_path()).filter(|(old, new)| old != new).map(|(old, new)| {
            format!(
                "its path {old} became {new} in flatc's C++, which takes it from the file's last namespace"
            )
        });
        let streams = [
            ("request", old.method.client_streams, new.method.client_streams),
            ("response", old.method.server_streams, new.method.server_streams),
        ];
        let streams = streams.into_iter().filter(|(_, was, is)| was != is).map(|(part, _, is)| match is {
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
