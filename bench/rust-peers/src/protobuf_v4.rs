//! The contenders of the official `protobuf` crate, which wraps upb.

use bench_harness::Contender;
use bench_peers::ReusedUpb;
use protobuf::{Message, Parse};

use crate::Entries;

/// Its name in a report.
pub const NAME: &str = "protobuf-v4";

macro_rules! read {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $_:ident, $field:ident) => {
        i32::from($value.$field())
    };
    (message $value:ident, $_:ident, $field:ident) => {
        Some($value.$field())
    };
    (list $value:ident, $_:ident, $field:ident) => {
        Some($value.$field())
    };
    ($kind:ident $value:ident, $_:ident, $field:ident) => {
        $value.$field()
    };
}

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use bench_peers::$schema::upb::Root;
            owned::<Root>(entries);
            let mut reused = ReusedUpb::<Root>::default();
            entries.protobuf_view_read.extend([
                Contender::reading(NAME, |input| {
                    let root = Root::parse(input)?;
                    Ok(checksum!($schema, read, root.as_view()))
                }),
                Contender::reading(NAME, move |input| {
                    reused.parse(input)?;
                    Ok(checksum!($schema, read, reused.message.as_view()))
                }),
            ]);
        }};
    }
    match_schema!(schema, enter)
}

/// Enters the operations on an owned type.
pub fn owned<M: Message + 'static>(entries: &mut Entries) {
    entries.protobuf_decode.push(decoding::<M>());
    entries.protobuf_decode_reuse.push(Contender::new(
        NAME,
        ReusedUpb::<M>::default(),
        |reused, input| Ok(reused.parse(input)?),
        |reused| Ok(reused.message.serialize()?),
    ));
}

/// Decodes into a fresh owned value.
pub fn decoding<M: Message + 'static>() -> Contender {
    Contender::fresh(NAME, |input| Ok(M::parse(input)?), |message| Ok(message.serialize()?))
}
