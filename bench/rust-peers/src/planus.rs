//! planus' contenders.

use bench_harness::Contender;
use bench_peers::Schema;
use planus::{Builder, ReadAsRoot, WriteAsOffset};

use crate::Entries;

/// Its name in a report.
pub const NAME: &str = "planus";

macro_rules! read {
    (item $item:ident) => {
        $item?
    };
    (enum $value:ident, $field:ident, $_:ident) => {
        $value.$field()? as i32
    };
    ($kind:ident $value:ident, $field:ident, $_:ident) => {
        $value.$field()?
    };
}

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use bench_peers::$schema::Types;
            use bench_peers::$schema::planus::$schema::RootRef;
            entries.flatbuffers_encode.push(encode(Types::read_planus));
            entries.flatbuffers_verify_read.push(Contender::reading(NAME, |input| {
                Ok(checksum!($schema, read, RootRef::read_as_root(input)?))
            }));
        }};
    }
    match_schema!(schema, enter)
}

/// An encoder of the owned type that `read` gives.
pub fn encode<T: WriteAsOffset<T> + Clone + 'static>(read: fn(&[u8]) -> planus::Result<T>) -> Contender {
    let step = |builder: &mut Builder, value: &T| {
        builder.clear();
        builder.finish(value, None);
        Ok(())
    };
    Contender::prepared(
        NAME,
        move |input| Ok(read(input)?),
        Builder::new(),
        step,
        |builder| Ok(builder.as_slice().to_vec()),
    )
}
