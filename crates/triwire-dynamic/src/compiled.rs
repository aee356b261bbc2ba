//! A plan together with the steps that each codec compiles from it.
//!
//! The steps are cached here and not in the [`Plan`], so that the plan and the record depend on no codec.

use std::ops::Deref;
use std::sync::{Arc, OnceLock, Weak};

use foldhash::HashMap;
use triwire_schema::mapping::{Definition, Mapping, Scope, Style};

use crate::flatbuffers::steps::FlatBuffersReadSteps;
use crate::flatbuffers::write::steps::FlatBuffersWriteSteps;
use crate::job::Rules;
use crate::plan::Plan;
use crate::protobuf::read_steps::ProtobufReadSteps;
use crate::protobuf::write_steps::ProtobufWriteSteps;
use crate::{MessageType, json};

/// The key is a file, and the message around.
type MessagesByScope = HashMap<(usize, Option<usize>), Vec<usize>>;

/// A codec's steps are compiled when the codec is first used. JSON has one set for each style.
pub struct CompiledPlan {
    plan: Plan,
    /// Lets a value that only borrows the plan give its type.
    this: Weak<Self>,
    protobuf_read: OnceLock<Vec<ProtobufReadSteps>>,
    protobuf_write: OnceLock<Vec<ProtobufWriteSteps>>,
    flatbuffers_read: OnceLock<Vec<FlatBuffersReadSteps>>,
    /// Without and with stored defaults.
    flatbuffers_write: [OnceLock<Vec<FlatBuffersWriteSteps>>; 2],
    json_read: [OnceLock<json::read::steps::JsonReadTables>; 3],
    /// Each is also compiled with and without defaults, and with and without the numbers of enums.
    json_write: [[[OnceLock<json::write::steps::JsonWriteTables>; 2]; 2]; 3],
    messages_by_scope: OnceLock<MessagesByScope>,
    options_types: OnceLock<Vec<usize>>,
}

impl CompiledPlan {
    pub fn new(mapping: Mapping) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            plan: Plan::new(mapping),
            this: this.clone(),
            protobuf_read: OnceLock::new(),
            protobuf_write: OnceLock::new(),
            flatbuffers_read: OnceLock::new(),
            flatbuffers_write: Default::default(),
            json_read: Default::default(),
            json_write: Default::default(),
            messages_by_scope: OnceLock::new(),
            options_types: OnceLock::new(),
        })
    }

    /// The message at `index` in the mapping.
    pub fn ty(&self, index: usize) -> MessageType {
        MessageType { plan: self.this.upgrade().expect("it is borrowed from its owner"), index }
    }

    /// The message of `descriptor.proto` that has this `name`, with the extensions that `file` knows.
    pub fn options_type(&self, name: &str, file: usize) -> Option<usize> {
        let all = self.options_types.get_or_init(|| {
            let is_options = |name: &str| name.starts_with("google.protobuf.") && name.ends_with("Options");
            let types = 0..self.mapping.messages.len();
            types.filter(|&ty| !self.is_selection(ty) && is_options(&self.message(ty).full_name)).collect()
        });
        // Joined schemas each have their own, and a file comes after those that it imports.
        all.iter()
            .copied()
            .rfind(|&ty| self.message(ty).full_name == name && self.message(ty).scope.file <= file)
    }

    /// The messages that are declared in `scope`, in the order of the text.
    pub fn messages_in(&self, Scope { file, parent }: Scope) -> &[usize] {
        let by_scope = self.messages_by_scope.get_or_init(|| {
            let mut by_scope = HashMap::<_, Vec<_>>::default();
            for definition in self.mapping.definitions() {
                if let (Definition::Message(ty), Scope { file, parent }) =
                    (definition, self.mapping.scope(definition))
                    && !self.is_selection(ty)
                {
                    by_scope.entry((file, parent)).or_default().push(ty);
                }
            }
            by_scope
        });
        by_scope.get(&(file, parent)).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn protobuf_read(&self) -> &[ProtobufReadSteps] {
        self.protobuf_read.get_or_init(|| self.tables(|ty| ProtobufReadSteps::new(self, ty)))
    }

    #[inline(always)]
    pub fn protobuf_write(&self) -> &[ProtobufWriteSteps] {
        self.protobuf_write.get_or_init(|| self.tables(|ty| ProtobufWriteSteps::new(self, ty)))
    }

    #[inline(always)]
    pub fn flatbuffers_read(&self) -> &[FlatBuffersReadSteps] {
        self.flatbuffers_read.get_or_init(|| self.tables(|ty| FlatBuffersReadSteps::new(self, ty)))
    }

    #[inline(always)]
    pub fn flatbuffers_write(&self, store_defaults: bool) -> &[FlatBuffersWriteSteps] {
        self.flatbuffers_write[usize::from(store_defaults)]
            .get_or_init(|| self.tables(|ty| FlatBuffersWriteSteps::new(self, ty, store_defaults)))
    }

    #[inline(always)]
    pub fn json_read(&self, style: Style) -> &json::read::steps::JsonReadTables {
        self.json_read[style as usize].get_or_init(|| json::read::steps::JsonReadTables::new(self, style))
    }

    #[inline(always)]
    pub fn json_write(&self, rules: &Rules) -> &json::write::steps::JsonWriteTables {
        let of_style = &self.json_write[rules.style as usize];
        of_style[usize::from(rules.json.defaults)][usize::from(rules.json.enum_numbers)]
            .get_or_init(|| json::write::steps::JsonWriteTables::new(self, rules))
    }
}

impl Deref for CompiledPlan {
    type Target = Plan;

    #[inline(always)]
    fn deref(&self) -> &Plan {
        &self.plan
    }
}
