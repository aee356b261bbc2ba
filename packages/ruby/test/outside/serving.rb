# frozen_string_literal: true

require_relative "../helper"
require "grpc"

# Runs a service of the grpc gem on loopback.
module Serving
  # Gives a stub for it.
  def serving(service)
    server = GRPC::RpcServer.new
    port = server.add_http2_port("127.0.0.1:0", :this_port_is_insecure)
    server.handle(service)
    thread = Thread.new { server.run }
    server.wait_till_running
    options = { channel_args: { "grpc.enable_http_proxy" => 0 }, timeout: 60 }
    stub = (service.is_a?(Class) ? service : service.class).rpc_stub_class
    yield stub.new("127.0.0.1:#{port}", :this_channel_is_insecure, **options)
  ensure
    server.stop
    thread.join
  end
end
