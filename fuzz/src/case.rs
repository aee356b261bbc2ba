//! The input of the targets that read messages: four bytes of choices, and then the message.

use std::path::Path;
use std::sync::LazyLock;

use triwire::{Arena, Limits, Options, View};
use triwire_dynamic::Schema;
use triwire_schema::Compiler;
use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;
use triwire_tests::{fbs, fbs_corners, fbs_wide, proto, proto_corners, proto_forms};

use crate::support::*;
use crate::tables;
use crate::twins::{Outcome, Owned};

/// One type of the tests' schemas, in the engine and as generated code.
pub struct Type {
    file: &'static str,
    pub mapping: Mapping,
    pub subject: Subject,
    pub default: fn() -> Box<dyn Owned>,
    /// Parses a view and writes it again.
    pub through_view: fn(&[u8], &Options) -> Outcome,
    pub in_place: fn(&mut [u8], &Options) -> bool,
}

macro_rules! ty {
    ($file:literal, $name:literal, $($module:ident)::+, $owned:ident, $view:ident, $table:ident) => {{
        use $($module)::+::{$owned, $table, $view};
        Type {
            file: $file,
            mapping: Mapping::new(&compile($file)),
            subject: Subject::new(Schema::new(&compile($file)).message($name).unwrap()),
            default: || Box::new($owned::default()),
            through_view: |input, options| {
                let (arena, mut out) = (Arena::new(), Vec::new());
                $view::parse_with(input, &arena, options)?.write_protobuf_with(&mut out, options).map(|()| out)
            },
            in_place: |buffer, options| {
                tables::visit_and_change(buffer, &|buffer, changes| tables::visit::<$table>(buffer, options, changes))
            },
        }
    }};
}

pub static TYPES: LazyLock<[Type; 7]> = LazyLock::new(|| {
    [
        ty!("triwire-tests/schemas/everything.proto", "M", proto, M, MView, MTable),
        ty!("triwire-tests/schemas/everything.fbs", "M", fbs, M, MView, MTable),
        ty!("triwire-tests/schemas/corners.proto", "old.M", proto_corners::old, M, MView, MTable),
        ty!("triwire-tests/schemas/corners.fbs", "app.M", fbs_corners::app, M, MView, MTable),
        ty!(
            "triwire-tests/schemas/corners.fbs",
            "Defaults",
            fbs_corners::app,
            Defaults,
            DefaultsView,
            DefaultsTable
        ),
        ty!("triwire-tests/schemas/forms.proto", "M", proto_forms, M, MView, MTable),
        ty!("triwire-tests/schemas/wide.fbs", "M", fbs_wide, M, MView, MTable),
    ]
});

/// The folder that holds the tests.
pub fn crates() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates"))
}

fn compile(file: &str) -> Model {
    Compiler::default().compile(&[crates().join(file)]).unwrap()
}

impl Type {
    pub fn model(&self) -> Model {
        compile(self.file)
    }

    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap()
    }
}

pub const WIRES: [Wire; 6] = [Protobuf, FlatBuffers, Proto, Flatc, Plain, Text];

/// Small messages reach these.
const LOW_LIMITS: Limits = Limits::new().max_depth(4).max_table_depth(4).max_size(1000).max_expansion(1);

pub struct Case {
    pub ty: &'static Type,
    pub from: Wire,
    pub to: Wire,
    /// The engine's type with the chosen options.
    pub subject: Subject,
    /// The same options for generated code.
    pub options: Options,
    pub limits: Limits,
    /// Below 16, for a target's own use.
    pub number: usize,
    /// It has an allocation of its own, so that the sanitizer sees a read past either end.
    pub input: Box<[u8]>,
}

impl Case {
    /// The bytes choose the type, one of `sources`, one of `targets`, and the options.
    pub fn new(data: &[u8], sources: &[Wire], targets: &[Wire]) -> Option<Self> {
        let (&[ty, from, to, flags], input) = data.split_first_chunk()?;
        let ty = &TYPES[usize::from(ty) % TYPES.len()];
        let (ignore_unknown, limits) =
            (flags & 1 != 0, if flags & 2 != 0 { LOW_LIMITS } else { Limits::new() });
        let options = ty.subject.options.ignore_unknown(ignore_unknown).limits(limits);
        Some(Self {
            ty,
            from: sources[usize::from(from) % sources.len()],
            to: targets[usize::from(to) % targets.len()],
            subject: Subject { options, ..ty.subject.clone() },
            options: Options::new().ignore_unknown(ignore_unknown).limits(limits),
            limits,
            number: usize::from(flags >> 4),
            input: input.into(),
        })
    }
}

pub fn is_limit(error: &triwire::Error) -> bool {
    use triwire::ErrorKind::{DepthLimit, ExpansionLimit, SizeLimit};
    matches!(error.kind(), DepthLimit | SizeLimit | ExpansionLimit)
}
