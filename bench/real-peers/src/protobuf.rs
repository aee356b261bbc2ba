//! A data set in Protobuf.

/// Enters the peers.
macro_rules! enter_protobuf {
    ($set:ident, $entries:ident) => {{
        use ::buffa::{LazyMessageView, MessageView};
        use ::protobuf::Parse;
        use bench_harness::Contender;
        use bench_rust_peers as peers;
        use $crate::generated::protobuf::$set as set;

        peers::prost::owned::<set::prost::Root>($entries);
        peers::buffa::owned::<set::buffa::Root>($entries);
        peers::buffa::owned::<set::buffa_compact::Root>($entries);
        peers::quick_protobuf::owned::<set::quick_owned::Root>($entries);
        peers::protobuf_v4::owned::<set::upb::Root>($entries);
        $entries.protobuf_decode_kept.extend([
            peers::prost::decoding::<set::prost::Root>(),
            peers::buffa::decoding::<set::buffa::Root>(),
            peers::buffa::decoding::<set::buffa_compact::Root>(),
            peers::protobuf_v4::decoding::<set::upb::Root>(),
        ]);
        let mut reused = bench_peers::ReusedUpb::<set::upb::Root>::default();
        $entries.protobuf_view_read.extend([
            Contender::reading(peers::buffa::NAME, |input| {
                set::eager_read::checksum(&set::buffa::RootView::decode_view(input)?)
            }),
            Contender::reading(peers::buffa::NAME, |input| {
                set::lazy_read::checksum(&set::buffa::RootLazyView::decode_lazy(input)?)
            }),
            Contender::reading(peers::quick_protobuf::NAME, |input| {
                set::quick_read::checksum(&peers::quick_protobuf::decode(input)?)
            }),
            Contender::reading(peers::protobuf_v4::NAME, |input| {
                set::upb_read::checksum(set::upb::Root::parse(input)?.as_view())
            }),
            Contender::reading(peers::protobuf_v4::NAME, move |input| {
                reused.parse(input)?;
                set::upb_read::checksum(reused.message.as_view())
            }),
        ]);
    }};
}

/// The `Samples` of these records. prost judges values, and protobuf-v4 gives the checksums.
macro_rules! protobuf_samples {
    ($set:ident, $records:expr) => {{
        use ::prost::Message;
        use ::protobuf::Parse;
        use $crate::generated::protobuf::$set::{prost::Root, upb, upb_read};

        let protobuf = $records;
        let checksums =
            $crate::checksums(&protobuf, |input| upb_read::checksum(upb::Root::parse(input)?.as_view()))?;
        let same_protobuf = |a: &[u8], b: &[u8]| Ok(Root::decode(a)? == Root::decode(b)?);
        bench_rust_peers::Samples { protobuf, checksums, same_protobuf, ..Default::default() }
    }};
}
