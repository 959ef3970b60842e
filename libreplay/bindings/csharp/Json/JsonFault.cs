using System;

namespace Replay
{
    /// <summary>A value that cannot be written or read. It gathers its path as the stack unwinds.</summary>
    internal sealed class JsonFault : Exception
    {
        private const int LongestPath = 100;
        private string path = "";

        public JsonFault(string problem) : base(problem) { }

        public JsonFault Within(string member) => new JsonFault(Message) { path = "." + member + path };

        public JsonFault Within(int index) => new JsonFault(Message) { path = "[" + index + "]" + path };

        public ReplayException In(string what)
        {
            string shown = path.Length > LongestPath ? path.Substring(0, LongestPath) + "..." : path;
            return new ReplayException($"{what}{shown}: {Message}");
        }
    }
}
