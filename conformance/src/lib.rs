//! The runner's protocol: requests on standard input and responses on standard output, each after its
//! length in four bytes.

use std::error::Error;
use std::io::{self, BufRead, Read, Write};

use triwire::prelude::*;

#[allow(missing_docs, reason = "the suite's schema does not comment on everything")]
mod protocol {
    triwire::include_schema!("conformance.proto");
}

use protocol::conformance::ConformanceResponse;
pub use protocol::conformance::conformance_request::Payload;
pub use protocol::conformance::conformance_response::Result as Answer;
pub use protocol::conformance::{ConformanceRequest as Request, TestCategory, WireFormat};

/// Answers requests until the runner has no more.
pub fn serve(answer: impl Fn(&Request) -> Answer) -> Result<(), Box<dyn Error>> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    while !input.fill_buf()?.is_empty() {
        let mut len = [0; 4];
        input.read_exact(&mut len)?;
        let mut request = vec![0; u32::from_le_bytes(len) as usize];
        input.read_exact(&mut request)?;
        let request = Request::from_protobuf(&request)?;
        let result = match &*request.message_type {
            // The runner asks which tests are expected to fail.
            "conformance.FailureSet" => Answer::ProtobufPayload(Vec::new()),
            _ => answer(&request),
        };
        let response = ConformanceResponse { result: Some(result), ..Default::default() }.to_protobuf()?;
        output.write_all(&[&u32::try_from(response.len())?.to_le_bytes(), &*response].concat())?;
        output.flush()?;
    }
    Ok(())
}
