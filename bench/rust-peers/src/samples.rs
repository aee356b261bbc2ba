//! A workload's records as the peers encode them: the inputs, and the expected results.

use anyhow::Result;
use bench_harness::{Records, Same, Workload, same_json};
use bench_peers::Schema;
use flatbuffers::FlatBufferBuilder;
use prost::Message;

use crate::generated;

/// The same records in each format.
pub struct Samples {
    /// As prost writes them.
    pub protobuf: Records,
    /// As the flatbuffers crate writes them.
    pub flatbuffers: Records,
    /// As serde_json writes them, in the `plain` style.
    pub json: Records,
    /// Their checksums, in decimal.
    pub checksums: Records,
    /// Whether prost reads equal values.
    pub same_protobuf: Same,
    /// Whether the flatbuffers crate verifies both and reads equal values.
    pub same_flatbuffers: Same,
    /// Whether two texts hold equal values.
    pub same_json: Same,
}

macro_rules! read_prost {
    (item $item:ident) => {
        $item
    };
    (message $value:ident, $field:ident, $_:ident) => {
        &$value.$field
    };
    (list $value:ident, $field:ident, $_:ident) => {
        Some(&$value.$field)
    };
    ($kind:ident $value:ident, $field:ident, $_:ident) => {
        $value.$field
    };
}

impl Default for Samples {
    /// No records, and only the same bytes are equal.
    fn default() -> Self {
        let [protobuf, flatbuffers, json, checksums] = Default::default();
        let [same_protobuf, same_flatbuffers, same_json]: [Same; 3] = [|a, b| Ok(a == b); 3];
        Self { protobuf, flatbuffers, json, checksums, same_protobuf, same_flatbuffers, same_json }
    }
}

impl Samples {
    /// Reads the records of a workload that has the schema of that name.
    pub fn load(schema: &str, workload: &Workload) -> Result<Self> {
        macro_rules! load {
            ($schema:ident) => {{
                use generated::$schema::flatc::{Root, RootT};
                fn unpack(buffer: &[u8]) -> Result<RootT> {
                    Ok(flatbuffers::root::<Root>(buffer)?.unpack())
                }
                Self::new::<bench_peers::$schema::Types>(
                    workload,
                    |value| checksum!($schema, read_prost, value),
                    |buffer, builder| {
                        let root = unpack(buffer)?.pack(builder);
                        builder.finish_minimal(root);
                        Ok(())
                    },
                    |a, b| Ok(unpack(a)? == unpack(b)?),
                )
            }};
        }
        match_schema!(schema, load)
    }

    /// The flatbuffers crate reads no JSON, so it is given planus' buffer to `rebuild`.
    fn new<S: Schema>(
        workload: &Workload,
        checksum: fn(&S::Prost) -> u64,
        rebuild: fn(&[u8], &mut FlatBufferBuilder) -> Result<()>,
        same_flatbuffers: Same,
    ) -> Result<Self> {
        let [mut protobuf, mut flatbuffers, mut json, mut checksums]: [Records; 4] = Default::default();
        workload.for_each_record(|line| {
            let value: S::Prost = serde_json::from_str(line)?;
            protobuf.push(&value.encode_to_vec());
            json.push(&serde_json::to_vec(&value)?);
            checksums.push(checksum(&value).to_string().as_bytes());

            let value: S::Planus = serde_json::from_str(line)?;
            let mut builder = FlatBufferBuilder::new();
            rebuild(planus::Builder::new().finish(&value, None), &mut builder)?;
            flatbuffers.push(builder.finished_data());
            Ok(())
        })?;
        let same_protobuf: Same = |a, b| Ok(S::Prost::decode(a)? == S::Prost::decode(b)?);
        Ok(Self { protobuf, flatbuffers, json, checksums, same_protobuf, same_flatbuffers, same_json })
    }
}

#[cfg(test)]
mod tests {
    use bench_peers::{addressbook, chat};

    #[test]
    fn the_checksum_counts_nested_fields_and_declared_defaults() {
        let text =
            r#"{"people":[{"name":"Al","id":-3,"phones":[{"number":"1"},{"number":"","kind":"WORK"}]}]}"#;
        let book: addressbook::prost::Root = serde_json::from_str(text).unwrap();
        assert_eq!(checksum!(addressbook, read_prost, &book), (2 + 65) - 3 + (1 + 49) + 1 + 2);

        let text = r#"{"user":{"roomMaster":true},"content":{"img":{"width":7}}}"#;
        let message: chat::prost::Root = serde_json::from_str(text).unwrap();
        assert_eq!(checksum!(chat, read_prost, &message), 1 + 7);
    }
}
