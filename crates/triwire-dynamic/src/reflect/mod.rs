//! What a schema declares: types, fields, oneofs, enums and services, with their comments and options.
//!
//! It starts at [`Schema`] and [`MessageType`]. Each item keeps its schema alive, and is cheap to clone. The tables,
//! structs and unions of a `.fbs` are message types, and its attributes are options.
//!
//! ```
//! use triwire_dynamic::reflect::Kind;
//! use triwire_dynamic::{Schema, Value};
//!
//! let schema = Schema::from_proto(
//!     r#"syntax = "proto3";
//!     package sea;
//!     import "google/protobuf/descriptor.proto";
//!     extend google.protobuf.FieldOptions { string unit = 50000; }
//!     message Probe {
//!         // Below the surface.
//!         repeated sint32 depths = 1 [(unit) = "m"];
//!     }"#,
//! )?;
//! let depths = schema.message("Probe")?.field("depths").unwrap();
//!
//! assert_eq!((depths.kind(), depths.is_list(), depths.comment()), (Kind::Sint32, true, "Below the surface."));
//! assert!(matches!(depths.options()?.get("sea.unit"), Some(Value::String("m"))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

/// Gives an item the methods that every declaration has. It needs the method `declaration`, which also gives the
/// plan and the declaring file.
macro_rules! declarations {
    ($($item:ty),*) => {$(
        impl $item {
            /// The comment above it, without the comment marks.
            pub fn comment(&self) -> &str {
                &self.declaration().declared.docs
            }

            /// Whether it is marked as deprecated.
            pub fn is_deprecated(&self) -> bool {
                self.declaration().declared.deprecated
            }

            /// Its options or attributes. It fails only for values that the engine would refuse in any message.
            pub fn options(&self) -> Result<OptionValues, Error> {
                let Declaration { plan, file, declared } = self.declaration();
                OptionValues::read(plan, file, &declared.options)
            }
        }
    )*};
}

/// Shows an item by its name.
macro_rules! debug_by {
    ($($item:ty: $name:ident),*) => {$(
        impl fmt::Debug for $item {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.$name())
            }
        }
    )*};
}

mod enums;
mod fields;
mod files;
mod messages;
mod options;
mod services;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use triwire_schema::mapping::{Declared, Definition};

pub use self::enums::{EnumType, EnumValue};
pub use self::fields::{Field, Kind, Oneof};
pub use self::files::File;
pub use self::options::OptionValues;
pub use self::services::{Method, Service};
use crate::compiled::CompiledPlan;
use crate::{Error, MessageType, Schema};

declarations!(MessageType, Field, Oneof, EnumType, EnumValue, Service, Method);
debug_by!(Field: full_name, Oneof: name, EnumType: name, EnumValue: name, Service: name, Method: name, File: name);

struct Declaration<'a> {
    plan: &'a CompiledPlan,
    file: usize,
    declared: &'a Declared,
}

impl<'a> Declaration<'a> {
    fn of(plan: &'a CompiledPlan, definition: Definition) -> Self {
        Self { plan, file: plan.mapping.scope(definition).file, declared: plan.mapping.declared(definition) }
    }
}

/// A loaded schema, which is equal only to itself.
#[derive(Clone)]
struct Loaded(Arc<CompiledPlan>);

impl Deref for Loaded {
    type Target = CompiledPlan;

    fn deref(&self) -> &CompiledPlan {
        &self.0
    }
}

impl PartialEq for Loaded {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Loaded {}

impl Hash for Loaded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Schema {
    /// Its files, each after those that it imports.
    pub fn files(&self) -> impl ExactSizeIterator<Item = File> + use<> {
        let plan = Loaded(self.plan.clone());
        (0..plan.mapping.files.len()).map(move |index| File { plan: plan.clone(), index })
    }

    /// All its messages, tables, structs and unions, with the nested and the imported ones, in the order of the text.
    pub fn messages(&self) -> impl Iterator<Item = MessageType> + use<> {
        let plan = self.plan.clone();
        let all = plan.mapping.definitions().into_iter().filter_map(move |definition| match definition {
            Definition::Message(index) => Some(plan.ty(index)),
            _ => None,
        });
        all.filter(|ty| !ty.is_map_entry())
    }

    /// All its enums, with the nested and the imported ones.
    pub fn enums(&self) -> impl ExactSizeIterator<Item = EnumType> + use<> {
        let plan = Loaded(self.plan.clone());
        (0..plan.mapping.enums.len()).map(move |index| EnumType { plan: plan.clone(), index })
    }

    /// All its services, with the imported ones.
    pub fn services(&self) -> impl ExactSizeIterator<Item = Service> + use<> {
        let plan = Loaded(self.plan.clone());
        (0..plan.mapping.services.len()).map(move |index| Service { plan: plan.clone(), index })
    }

    /// The enum that has this full name.
    pub fn enum_type(&self, name: &str) -> Option<EnumType> {
        self.enums().find(|it| it.name() == name)
    }

    /// The service that has this full name.
    pub fn service(&self, name: &str) -> Option<Service> {
        self.services().find(|it| it.name() == name)
    }
}
