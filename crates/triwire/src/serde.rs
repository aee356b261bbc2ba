//! ProtoJSON through serde, with options, and for types that were generated without `serde`.
//!
//! A type that was generated with it needs none of this: it implements `Serialize` and `Deserialize` with the default
//! options.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::typed::kinds::TableKind;
use crate::typed::serde::{read, write};
use crate::{Json, Options};

/// Any message as ProtoJSON. The well-known types need it in your own structs, since their own `Serialize` shows their
/// fields.
///
/// ```
/// use triwire::{serde::ProtoJson, well_known::Duration};
///
/// let pause: ProtoJson<Duration> = serde_json::from_str(r#""90s""#)?;
/// assert_eq!(pause.0.seconds, 90);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProtoJson<M>(pub M);

impl<M: Json> Serialize for ProtoJson<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_with(&self.0, serializer, &Options::new())
    }
}

impl<'de, M: Json> Deserialize<'de> for ProtoJson<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_with(deserializer, &Options::new()).map(Self)
    }
}

/// Serializes a message with options. It is the serializer that lays out text, so `pretty` and `framed` have no effect.
pub fn serialize_with<M: Json, S: Serializer>(
    message: &M,
    serializer: S,
    options: &Options,
) -> Result<S::Ok, S::Error> {
    write::<TableKind, M, S>(message, serializer, options)
}

/// Deserializes a message with options. The input's size is the deserializer's to limit.
///
/// ```
/// use triwire::{Options, serde::deserialize_with, well_known::Empty};
///
/// let newer = serde_json::json!({"reason": "none"});
/// deserialize_with::<Empty, _>(newer, &Options::new().ignore_unknown(true))?;
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn deserialize_with<'de, M: Json, D: Deserializer<'de>>(
    deserializer: D,
    options: &Options,
) -> Result<M, D::Error> {
    read::<TableKind, M, D>(deserializer, options)
}
