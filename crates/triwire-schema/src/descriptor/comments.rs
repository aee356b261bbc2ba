//! The comments of a file, as the source info of its descriptor.

use super::write::Contents;
use crate::model::{FileId, Item, MessageId, Model};
use crate::proto::numbers::{enumeration, file, message, service, source_info};
use crate::proto::wire::{Encoder, Number};

/// Writes a location for each declaration that has a comment.
pub(super) fn write(out: &mut Encoder, model: &Model, contents: &Contents, file: FileId) {
    let mut walk = Walk { model, contents, file, found: Vec::new() };
    walk.scope(&[], None, [file::MESSAGE, file::ENUM, file::EXTENSION]);
    for (index, it) in (0..).zip(&contents[&(file, None)].services) {
        let path = walk.note(&[], [file::SERVICE, index], &it.item);
        walk.list(&path, service::METHOD, it.methods.iter().map(|method| &method.item));
    }
    if walk.found.is_empty() {
        return;
    }
    out.message(file::SOURCE_INFO, |out| {
        for (path, docs) in walk.found {
            out.message(source_info::LOCATION, |out| {
                out.packed(source_info::PATH, path.into_iter().map(|step| Number::Varint(step.into())));
                // Readers demand a span. A true one would differ between a schema's text and its descriptors.
                out.packed(source_info::SPAN, [Number::Varint(0); 3].into_iter());
                let line = |line: &str| if line.is_empty() { "\n".into() } else { format!(" {line}\n") };
                out.bytes(source_info::LEADING_COMMENTS, docs.lines().map(line).collect::<String>());
            });
        }
    });
}

struct Walk<'a> {
    model: &'a Model,
    contents: &'a Contents<'a>,
    file: FileId,
    /// Each comment, with the field numbers and positions that lead to its declaration.
    found: Vec<(Vec<u32>, &'a str)>,
}

impl<'a> Walk<'a> {
    /// The content of a file or a message, whose descriptor has its lists in these three fields.
    fn scope(&mut self, path: &[u32], parent: Option<MessageId>, [messages, enums, extensions]: [u32; 3]) {
        let content = &self.contents[&(self.file, parent)];
        for (index, &id) in (0..).zip(&content.messages) {
            let it = &self.model[id];
            let path = self.note(path, [messages, index], &it.item);
            self.list(&path, message::FIELD, it.fields.iter().map(|field| &field.item));
            self.list(&path, message::ONEOF, it.oneofs.iter());
            self.scope(&path, Some(id), [message::MESSAGE, message::ENUM, message::EXTENSION]);
        }
        for (index, it) in (0..).zip(&content.enums) {
            let path = self.note(path, [enums, index], &it.item);
            self.list(&path, enumeration::VALUE, it.values.iter().map(|value| &value.item));
        }
        self.list(path, extensions, content.extensions.iter().map(|it| &it.field.item));
    }

    fn list(&mut self, path: &[u32], field: u32, items: impl Iterator<Item = &'a Item>) {
        for (index, item) in (0..).zip(items) {
            self.note(path, [field, index], item);
        }
    }

    /// Returns the item's path.
    fn note(&mut self, outer: &[u32], step: [u32; 2], item: &'a Item) -> Vec<u32> {
        let path = [outer, &step].concat();
        if !item.docs.is_empty() {
            self.found.push((path.clone(), &item.docs));
        }
        path
    }
}
