//! `client protobuf|flatbuffers PORT` makes each kind of call to a server on loopback.

use std::error::Error;

use tally::words::Text;
use tally::words::tally_client::TallyClient;

fn text(content: &str) -> Text {
    Text { content: Some(content.into()), ..Default::default() }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let connect = |port| TallyClient::connect(format!("http://127.0.0.1:{port}"));
    let mut client = match &arguments[..] {
        [format, port] if format == "protobuf" => connect(port).await?,
        [format, port] if format == "flatbuffers" => connect(port).await?.flatbuffers(),
        _ => return Err("usage: client protobuf|flatbuffers PORT".into()),
    };

    let total = client.count(text("one schema")).await?.into_inner();
    println!("count: {} words", total.words);

    let mut words = client.split(text("one schema")).await?.into_inner();
    while let Some(word) = words.message().await? {
        println!("split: {}", word.content.unwrap_or_default());
    }

    let texts = || tokio_stream::iter(["one schema", "three wire formats"].map(text));
    println!("sum: {} words", client.sum(texts()).await?.into_inner().words);

    let mut totals = client.follow(texts()).await?.into_inner();
    while let Some(total) = totals.message().await? {
        println!("follow: {} words", total.words);
    }
    Ok(())
}
