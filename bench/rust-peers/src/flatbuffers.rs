//! The contenders of the official `flatbuffers` crate.

use anyhow::Result;
use bench_harness::Contender;
use bench_peers::Schema;
use compact_str::CompactString;
use flatbuffers::{FlatBufferBuilder, ForwardsUOffset, Vector, WIPOffset};
use serde::de::DeserializeOwned;

use crate::{Entries, generated};

/// Its name in a report.
pub const NAME: &str = "flatbuffers";

macro_rules! read {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $_:ident, $field:ident) => {
        $value.$field().0
    };
    ($kind:ident $value:ident, $_:ident, $field:ident) => {
        $value.$field()
    };
}

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use bench_peers::$schema::Types;
            use generated::$schema::flatc::Root;
            use generated::$schema::plain;
            entries.flatbuffers_encode.extend([
                building(
                    |input| Ok(flatbuffers::root::<Root>(input)?.unpack()),
                    |value, builder| value.pack(builder),
                ),
                direct::<Types, plain::Root<String>>(),
                direct::<Types, plain::Root<CompactString>>(),
            ]);
            entries.flatbuffers_verify_read.push(Contender::reading(NAME, |input| {
                Ok(checksum!($schema, read, flatbuffers::root::<Root>(input)?))
            }));
            entries.flatbuffers_trusted_read.push(Contender::reading(NAME, |input| {
                // SAFETY: the inputs come from this crate's builder, for the same schema.
                Ok(checksum!($schema, read, unsafe { flatbuffers::root_unchecked::<Root>(input) }))
            }));
        }};
    }
    match_schema!(schema, enter)
}

/// An encoder with a reused builder. `build` writes the value that `prepare` has made.
pub fn building<T: Clone + 'static, Root>(
    prepare: impl Fn(&[u8]) -> Result<T> + 'static,
    build: impl Fn(&T, &mut FlatBufferBuilder<'static>) -> WIPOffset<Root> + 'static,
) -> Contender {
    let step = move |builder: &mut FlatBufferBuilder<'static>, value: &T| {
        builder.reset();
        let root = build(value, builder);
        builder.finish_minimal(root);
        Ok(())
    };
    Contender::prepared(NAME, prepare, FlatBufferBuilder::new(), step, |builder| {
        Ok(builder.finished_data().to_vec())
    })
}

fn direct<S: Schema, T: Build + DeserializeOwned + Clone + 'static>() -> Contender {
    let prepare = |input: &[u8]| Ok(serde_json::from_str(&serde_json::to_string(&S::read_planus(input)?)?)?);
    let step = |out: &mut Direct, value: &T| {
        out.builder.reset();
        let root = value.build(out);
        out.builder.finish_minimal(root);
        Ok(())
    };
    Contender::prepared(NAME, prepare, Direct::default(), step, |out| {
        Ok(out.builder.finished_data().to_vec())
    })
}

/// A struct that writes itself with direct calls to the builder.
pub(crate) trait Build {
    type Table;

    fn build(&self, out: &mut Direct) -> WIPOffset<Self::Table>;
}

/// A builder, and one stack for the offsets of all unfinished vectors.
#[derive(Default)]
pub(crate) struct Direct {
    pub builder: FlatBufferBuilder<'static>,
    offsets: Vec<WIPOffset<()>>,
}

impl Direct {
    #[inline]
    pub fn vector<T, U>(
        &mut self,
        items: &[T],
        build: impl Fn(&T, &mut Self) -> WIPOffset<U>,
    ) -> WIPOffset<Vector<'static, ForwardsUOffset<U>>> {
        let start = self.offsets.len();
        for item in items {
            let offset = build(item, self);
            self.offsets.push(WIPOffset::new(offset.value()));
        }
        let vector = self.builder.create_vector(&self.offsets[start..]);
        self.offsets.truncate(start);
        WIPOffset::new(vector.value())
    }
}
