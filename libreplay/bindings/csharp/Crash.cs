namespace Replay
{
    /// <summary>A failure of the game that a replay holds.</summary>
    public sealed class Crash
    {
        private Crash() { }

        /// <summary>"exception", "signal", or "error" for one that the game gave in its own words.</summary>
        public string Kind { get; private set; }

        /// <summary>Such as "System.DivideByZeroException" or "SIGSEGV". It may be empty.</summary>
        public string Type { get; private set; }

        /// <summary>Its text, without folders or the player's user name.</summary>
        public string Message { get; private set; }

        /// <summary>The most recent tick that had begun, if any had.</summary>
        public long? Tick { get; private set; }

        /// <summary>A list of the innermost calls, each with `function`, `file` and `line`.</summary>
        public JsonValue Stack { get; private set; }

        internal static Crash From(JsonValue json) => json.ToString() == "null" ? null : new Crash
        {
            Kind = json["kind"].As<string>(),
            Type = json["type"].As<string>(),
            Message = json["message"].As<string>(),
            Tick = json["tick"].As<long?>(),
            Stack = json["stack"],
        };
    }
}
