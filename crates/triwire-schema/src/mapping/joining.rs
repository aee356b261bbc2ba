//! One mapping for schemas that cannot be compiled together, such as a `.proto` and a descriptor set.

use super::{Content, Kind, Mapping, Scope};

impl Mapping {
    /// Adds the types and services of `other` after its own, as if they were imported. A name may then stand twice.
    pub fn append(&mut self, mut other: Self) {
        let (messages, enums, files) = (self.messages.len(), self.enums.len(), self.files.len());
        let moved =
            |scope: Scope| Scope { file: scope.file + files, parent: scope.parent.map(|ty| ty + messages) };
        for message in &mut other.messages {
            message.scope = moved(message.scope);
            for field in &mut message.fields {
                match &mut field.kind {
                    Kind::Message { index, .. } | Kind::Bytes(Content::Nested(index)) => *index += messages,
                    Kind::Number(number) => {
                        number.enumeration = number.enumeration.map(|index| index + enums)
                    }
                    Kind::String { .. } | Kind::Bytes(_) => {}
                }
            }
        }
        other.enums.iter_mut().for_each(|declared| declared.scope = moved(declared.scope));
        for service in &mut other.services {
            service.scope = moved(service.scope);
            for method in &mut service.methods {
                (method.request, method.response) = (method.request + messages, method.response + messages);
            }
        }
        for file in &mut other.files {
            file.imports.iter_mut().for_each(|import| *import += files);
            file.is_input = false;
        }
        self.messages.extend(other.messages);
        self.enums.extend(other.enums);
        self.services.extend(other.services);
        self.files.extend(other.files);
    }
}
