//! A server that passes on the message of a newer client.

use tonic::{Code, Request, Response, Result};

use self::newer::notes::Note;
use self::newer::notes::notes_client::NotesClient;
use self::older::notes::notes_server::{Notes, NotesServer};
use crate::{assert_fails, serve};

mod older {
    triwire::include_schema!("older.fbs");
}

mod newer {
    triwire::include_schema!("newer.fbs");
}

struct Mirror;

#[tonic::async_trait]
impl Notes for Mirror {
    async fn echo(&self, request: Request<older::notes::Note>) -> Result<Response<older::notes::Note>> {
        Ok(Response::new(request.into_inner()))
    }
}

fn note(stars: i32) -> Note {
    Note { text: Some("fine".into()), stars, ..Default::default() }
}

#[tokio::test]
async fn a_flatbuffer_loses_a_field_only_where_that_is_allowed() {
    let mut client = NotesClient::new(serve(NotesServer::new(Mirror)).await);
    assert_eq!(client.echo(note(0)).await.unwrap().into_inner(), note(0));
    assert_fails(client.echo(note(5)).await, Code::Internal, "set `ignore_unknown`");

    let mut client = NotesClient::new(serve(NotesServer::new(Mirror).ignore_unknown(true)).await);
    assert_eq!(client.echo(note(5)).await.unwrap().into_inner(), note(0));
}

#[tokio::test]
async fn protobuf_keeps_it_unless_it_is_to_be_dropped() {
    for (ignore, stars) in [(false, 5), (true, 0)] {
        let channel = serve(NotesServer::new(Mirror).protobuf().ignore_unknown(ignore)).await;
        assert_eq!(
            NotesClient::new(channel).protobuf().echo(note(5)).await.unwrap().into_inner(),
            note(stars)
        );
    }
}
