//! A workload's records as the peers encode them: the inputs, and the expected results.

use anyhow::Result;
use bench_harness::{Records, Same, Workload};
use bench_peers::Schema;
use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The same records in one binary format and in `plain` JSON.
pub struct Samples {
    pub binary: Records,
    pub json: Records,
    pub same_binary: Same,
}

impl Samples {
    pub fn protobuf<S: Schema>(workload: &Workload) -> Result<Self> {
        Self::new(workload, S::Prost::encode_to_vec, |a, b| Ok(S::Prost::decode(a)? == S::Prost::decode(b)?))
    }

    pub fn flatbuffers<S: Schema>(workload: &Workload) -> Result<Self> {
        let encode = |value: &S::Planus| planus::Builder::new().finish(value, None).to_vec();
        Self::new(workload, encode, |a, b| Ok(S::read_planus(a)? == S::read_planus(b)?))
    }

    fn new<T: Serialize + DeserializeOwned>(
        workload: &Workload,
        encode: impl Fn(&T) -> Vec<u8>,
        same_binary: Same,
    ) -> Result<Self> {
        let (mut binary, mut json) = (Records::default(), Records::default());
        workload.for_each_record(|line| {
            let value: T = serde_json::from_str(line)?;
            binary.push(&encode(&value));
            json.push(&serde_json::to_vec(&value)?);
            Ok(())
        })?;
        Ok(Self { binary, json, same_binary })
    }
}
