//! The memory that a message may take follows from the limit on its size.

use tonic::{Code, Request, Response, Result};
use triwire::Limits;

use self::wide::sheets_client::SheetsClient;
use self::wide::sheets_server::{Sheets, SheetsServer};
use self::wide::{Count, Row, Sheet};
use crate::{assert_fails, serve};

triwire::include_schema!("wide.proto");

const MIB: usize = 1 << 20;

struct Clerk;

/// So many empty rows take `mebibytes` of memory.
fn count(mebibytes: usize) -> Count {
    Count { rows: (mebibytes * MIB / size_of::<Row>()) as u32, ..Default::default() }
}

fn sheet(count: &Count) -> Sheet {
    Sheet { rows: vec![Row::default(); count.rows as usize], ..Default::default() }
}

#[tonic::async_trait]
impl Sheets for Clerk {
    async fn measure(&self, request: Request<Sheet>) -> Result<Response<Count>> {
        Ok(Response::new(Count { rows: request.get_ref().rows.len() as u32, ..Default::default() }))
    }

    async fn make(&self, request: Request<Count>) -> Result<Response<Sheet>> {
        Ok(Response::new(sheet(request.get_ref())))
    }
}

#[tokio::test]
async fn a_server_gives_a_request_memory_by_its_limit_on_size() {
    let new = || SheetsServer::new(Clerk);
    for (server, read, refused, words) in [
        (new(), 250, 280, "272 MiB"),
        (new().max_decoding_message_size(MIB), 70, 90, "80 MiB"),
        (new().max_decoding_message_size(5 * MIB), 300, 340, "336 MiB"),
        // Neither setting undoes the other.
        (new().max_decoding_message_size(MIB).limits(Limits::new().max_expansion(16)), 15, 25, "20 MiB"),
    ] {
        let mut client = SheetsClient::new(serve(server).await);
        assert_eq!(client.measure(sheet(&count(read))).await.unwrap().into_inner(), count(read));
        assert_fails(client.measure(sheet(&count(refused))).await, Code::Internal, words);
    }
}

#[tokio::test]
async fn a_client_does_the_same_for_a_response() {
    let client = SheetsClient::new(serve(SheetsServer::new(Clerk)).await);
    let mut client = client.max_decoding_message_size(MIB / 4);
    assert_eq!(client.make(count(25)).await.unwrap().into_inner(), sheet(&count(25)));
    assert_fails(client.make(count(35)).await.map(drop), Code::Internal, "32 MiB");
}
