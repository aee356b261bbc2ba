# frozen_string_literal: true

module Bench
  # The results, as JSON lines or as a table for each operation.
  class Report
    Row = Struct.new(:operation, :workload, :library, :ns)

    def initialize(rows)
      order = FORMATS.product(DIRECTIONS).map { |words| words.join(" ") }
      @operations = rows.group_by(&:operation).sort_by { |operation, _| order.index(operation) }.to_h
    end

    def json_lines = @operations.values.flatten(1).map { |row| "#{JSON.generate(row.to_h)}\n" }.join

    def tables
      @operations.flat_map do |operation, rows|
        cells = rows.group_by(&:workload).transform_values { |same| same.to_h { [_1.library, _1.ns] } }
        ratios = cells.transform_values { |cell| ratio(cell) }.compact
        ["#{operation}, ns per record", table(cells, ratios), *summary(ratios)].map { "#{_1}\n\n" }
      end.join
    end

    private

    # The fastest peer's time over triwire's, if both were timed. A name with brackets is no peer.
    def ratio(cell)
      peers = cell.reject { |library, _| library == "triwire" || library.end_with?(")") }
      peers.values.min / cell["triwire"] if cell.key?("triwire") && peers.any?
    end

    # A line for each workload and a column for each library.
    def table(cells, ratios)
      columns = [["workload", *cells.keys]]
      cells.values.flat_map(&:keys).uniq.each do |library|
        columns << column(library, "%.1f", cells.values.map { |cell| cell[library] })
      end
      columns << column("fastest peer / triwire", "%.2fx", ratios.values_at(*cells.keys)) if ratios.any?
      draw(columns)
    end

    def column(title, pattern, numbers)
      [title, *numbers.map { |number| number ? format(pattern, number) : "" }]
    end

    def draw(columns)
      names, *numbers = columns
      head, *lines = [pad(names, :ljust), *numbers.map { |texts| pad(texts, :rjust) }].transpose
      rule = head.map { |title| "-" * title.size }
      [head, rule, *lines].map { |line| "|#{line.join("|")}|" }.join("\n")
    end

    def pad(texts, side)
      width = texts.map(&:size).max
      texts.map { |text| " #{text.public_send(side, width)} " }
    end

    def summary(ratios)
      return if ratios.empty?

      mean = Math.exp(ratios.values.sum { |ratio| Math.log(ratio) } / ratios.size)
      workload, least = ratios.min_by { |_, ratio| ratio }
      format("geometric mean %<mean>.2fx, least %<least>.2fx on %<workload>s", mean:, least:, workload:)
    end
  end
end
