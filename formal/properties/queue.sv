// A pipelined core's output is `result` as it was DEPTH cycles after each transfer: each once, and in order.
// Beats are numbered as they enter; `chosen` is any one of them.
module properties(input clk);
`define ANY_START
    `include "environment.sv"
    localparam DEPTH = `DEPTH, LINKS = `LINKS, CAPACITY = 16 * LINKS, WIDTH = `PAYLOAD, N = $clog2(CAPACITY + DEPTH + 4);
    wire [WIDTH-1:0] result;
    wire drained, closed, scrubbing, left;
    wire signed [`OWED-1:0] owed;
    wire [DEPTH-1:0] marks;
    wire [LINKS-1:0] valids;
    wire [4*LINKS-1:0] heads, tails, peek_addresses;
    wire [16*LINKS-1:0] rooms;
    wire [WIDTH*LINKS-1:0] outputs, peeked;
    core core(`PORTS, .result, .drained, .closed, .scrubbing, .left, .owed, .marks, .valids, .heads, .tails, .rooms,
              .outputs, .peek_addresses, .peeked);

    reg [DEPTH-1:0] flying;
    wire enters = i_valid && i_ready, arrives = flying[DEPTH-1];
    // The beats in the pipeline from each age on, and those that have gone into each link or, at LINKS, left.
    (* mem2reg *) reg [N-1:0] in_flight[0:DEPTH], passed[0:LINKS];
    wire [N-1:0] arrived = passed[0], sent = passed[LINKS];
    (* anyconst *) wire [N-1:0] chosen;
    reg [WIDTH-1:0] value;
    reg [7:0] waited;
    integer n;
    always @(posedge clk) begin
        flying <= wiping ? 0 : {flying, enters};
        in_flight[0] <= wiping ? 0 : in_flight[0] + enters - arrives;
        for (n = 1; n <= DEPTH; n = n + 1) in_flight[n] <= wiping ? 0 : in_flight[n-1] - arrives;
        passed[0] <= wiping ? 0 : passed[0] + arrives;
        for (n = 1; n < LINKS; n = n + 1) passed[n] <= wiping ? 0 : passed[n] + (valids[n-1] && rooms[16*n+15]);
        passed[LINKS] <= wiping ? 0 : sent + (o_valid && o_ready);
        if (arrives && arrived == chosen) value <= result;
        waited <= wiping || o_valid || arrived == sent ? 0 : waited + 1;
    end

`ifdef COVER
    always @* if (started) two_results_leave: assert (sent != 2);
`else
    // Induction in two cycles, from any state: after a wipe, or a cycle in which all of these hold, all hold.
`define INVARIANT(claim) begin if (started) assert (claim); else assume (wiping || (claim)); end
    wire [N-1:0] queued = arrived - sent;
    wire [N+1:0] unreturned = in_flight[0] + queued + left;
    always @* begin
        // Nothing is invented or repeated.
        `INVARIANT(!o_valid || sent != arrived)
        // Each result leaves in its turn.
        `INVARIANT(!(o_valid && sent == chosen) || o_payload == value)
        // Nothing is lost.
        `INVARIANT(waited < 2 * LINKS)
        // Drained means empty.
        `INVARIANT(!drained || flying == 0 && arrived == sent)

        // The rest makes those inductive.
        `INVARIANT(marks == flying && in_flight[DEPTH] == 0 && valids[LINKS-1] == o_valid)
        `INVARIANT(unreturned <= CAPACITY + 1 && owed == $signed(unreturned - flying[0]) - CAPACITY)
        `INVARIANT(!(closed || scrubbing) || unreturned == 0 && !left)
    end

    genvar age, link;
    for (age = 0; age < DEPTH; age = age + 1) begin
        wire [N-1:0] with_this = in_flight[age+1] + flying[age];
        always @* `INVARIANT(in_flight[age] == with_this && in_flight[age] <= DEPTH - age)
    end

    for (link = 0; link < LINKS; link = link + 1) begin
        wire valid = valids[link];
        wire [N-1:0] held = passed[link] - passed[link+1], stored = held - valid, place = chosen - passed[link+1];
        wire [15:0] room = 16'hffff << stored;
        wire [3:0] tail = heads[4*link +: 4] + stored;
        assign peek_addresses[4*link +: 4] = heads[4*link +: 4] + place - valid;
        always @* begin
            `INVARIANT(held <= 17 && stored <= 16 && rooms[16*link +: 16] == room && tails[4*link +: 4] == tail)
            if (place < held)
                `INVARIANT(value == (valid && place == 0 ? outputs[WIDTH*link +: WIDTH] : peeked[WIDTH*link +: WIDTH]))
            if (held != 0 && passed[link+1] == sent) `INVARIANT(waited <= 2 * link + valid)
            // A link backs up only behind a full one, so the first cannot overflow while there are credits.
            if (stored > 1) `INVARIANT(valid && (link == LINKS - 1 || !rooms[(16*link+30) % (16*LINKS)]))
        end
    end
`endif
endmodule
