//! Prints a visit as it may go into a log.

use redact::clinic::Visit;
use triwire::Json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let visit = Visit::from_json(r#"{"patient": {"name": "Ada", "phone": "555-0100"}, "card": "4242"}"#)?;
    println!("{}", redact::redacted(&visit, "clinic.sensitive")?.to_json()?);
    Ok(())
}
