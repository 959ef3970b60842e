using Replay;

/// <summary>A game whose random generator notes each draw.</summary>
internal sealed class Dice : Game
{
    private uint seed;
    private int score;

    public override string Name => "dice";

    public override object State => new { seed, score };

    public override void Start(ulong gameSeed, JsonValue config)
    {
        seed = 1;
        score = 0;
    }

    public override void Step(Tick tick)
    {
        int roll = Roll();
        score += roll;
        if (roll > 5)
        {
            score += Roll(); // This is the second roll.
        }
        Notes.Note("half", score / 2f);
    }

    private static void Main() => Host.Serve(new Dice());

    private int Roll()
    {
        seed = seed * 1664525 + 1013904223;
        int roll = (int)(seed >> 16) % 6 + 1;
        Notes.Note("roll", roll);
        return roll;
    }
}
