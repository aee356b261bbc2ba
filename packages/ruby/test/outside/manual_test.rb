# frozen_string_literal: true

require_relative "../helper"
require "grpc"

# The examples of docs/ruby.md, whose service is called through the grpc gem on loopback.
class ManualTest < Minitest::Test
  FIRST, SERVICE = File.read(File.join(REPOSITORY, "docs/ruby.md"),
                             encoding: "UTF-8").scan(/^```ruby\n(.*?)^```/m).flatten

  def test_the_examples_run
    manual = Module.new
    checked = FIRST.gsub(/^(\S.*?) +# => (.*)$/, 'RESULTS << [\2, \1]')
    manual.const_set(:RESULTS, [])
    manual.module_eval(checked + SERVICE[/.*^end\n/m])
    assert_equal 3, manual::RESULTS.size
    manual::RESULTS.each { |shown, found| assert_equal shown, found }
    answer = serving(manual::Probes) { |stub| stub.dive(manual::Probe[site: "north"]) }
    assert_equal({ site: "north", state: :DIVING }, answer)
  end

  private

  def serving(service)
    server = GRPC::RpcServer.new
    port = server.add_http2_port("127.0.0.1:0", :this_port_is_insecure)
    server.handle(service)
    thread = Thread.new { server.run }
    server.wait_till_running
    direct = { "grpc.enable_http_proxy" => 0 }
    yield service.rpc_stub_class.new("127.0.0.1:#{port}", :this_channel_is_insecure, channel_args: direct)
  ensure
    server.stop
    thread.join
  end
end
